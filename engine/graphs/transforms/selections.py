"""Transforms that keep some of the nodes, or put them in another order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.graphs.edits.groups import without_empty_hyperedges
from engine.graphs.edits.lookup import node_rows
from engine.graphs.edits.values import without_smiles
from engine.graphs.record import Graph
from engine.graphs.stacking import retiring_edge_ids
from engine.graphs.statistics import component_labels, links
from engine.graphs.transforms.declaration import Transform
from engine.options import Options, option


@dataclass(frozen=True)
class HopOptions(Options):
    hops: int = option(2, "Hops", low=1, high=10)


@dataclass(frozen=True)
class ShuffleOptions(Options):
    seed: int = option(0, "Seed", low=0, high=9999)


def _largest_component(graph: Graph, _options: Options, _selected: Sequence[str]) -> Graph:
    """Of each member, in a collection; the first, if several are as large."""
    labels = component_labels(graph)
    owners = graph.member_of_node
    order = np.lexsort((-np.bincount(labels)[labels], owners))
    largest = labels[order[np.unique(owners[order], return_index=True)[1]]]
    kept = retiring_edge_ids(graph).take_nodes(np.flatnonzero(np.isin(labels, largest)))
    return without_empty_hyperedges(without_smiles(kept) if graph.graph_count == 1 else kept)


def _component_obstacle(graph: Graph) -> str | None:
    if component_labels(graph).max() >= graph.graph_count:
        return None
    return f"{'Every' if graph.graph_count > 1 else 'The'} graph is already connected."


def _k_hop(graph: Graph, options: HopOptions, selected: Sequence[str]) -> Graph:
    linked, nodes = links(graph), graph.node_count
    reached = np.zeros(linked.shape[0], dtype=bool)
    reached[node_rows(graph, selected) if selected else linked.sum(axis=1)[:nodes].argmax()] = True
    for _ in range(options.hops):
        # Passing through a hyperedge's hub costs no hop.
        reached[nodes:] = (linked @ reached)[nodes:] > 0
        reached[:nodes] |= (linked @ reached)[:nodes] > 0
    kept = retiring_edge_ids(graph).take_nodes(np.flatnonzero(reached[:nodes]))
    return without_empty_hyperedges(without_smiles(kept))


def _shuffle(graph: Graph, options: ShuffleOptions, _selected: Sequence[str]) -> Graph:
    order = np.random.default_rng(options.seed).permutation(graph.node_count)
    if graph.members is not None:
        order = order[np.argsort(graph.members.of_node[order], kind="stable")]
    return graph.take_nodes(order)


LARGEST_COMPONENT = Transform(
    "largest-component",
    "Largest component",
    "Only the largest connected part remains.",
    _largest_component,
    _component_obstacle,
)
K_HOP = Transform(
    "k-hop",
    "k-hop subgraph",
    "Only what lies within a few hops of the selected nodes, or of the largest hub, remains.",
    _k_hop,
    lambda graph: "Open one graph of the collection first." if graph.graph_count > 1 else None,
    HopOptions(),
    uses_selection=True,
)
SHUFFLE = Transform(
    "shuffle",
    "Shuffled node order",
    "The same graph with its nodes stored in another order: the adjacency matrix alone changes.",
    _shuffle,
    options=ShuffleOptions(),
)
