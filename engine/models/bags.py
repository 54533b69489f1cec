"""Turns each graph of a batch into a bag of altered copies of itself."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal

import torch
from torch import Tensor

from engine.models.grouping import Grouping
from engine.models.memory import require_room
from engine.models.tensors import ADDED, Copies, GraphTensors

Policy = Literal["marked-ego", "ego", "node-deleted", "edge-deleted"]

_NUMBERS_FOR_A_COPIED_ARC = 16


@dataclass(frozen=True, eq=False)
class Bag:
    graph: GraphTensors
    """All copies as one batch. A policy that goes by node numbers them as the nodes."""
    originals: Tensor
    """For each of its nodes, the node that it copies."""
    owners: Tensor
    """For each copy, the graph that it copies."""


@cache
def bag_of(policy: Policy, radius: int, width: int) -> Callable[[GraphTensors], Bag]:
    """What `derive` takes: the same function for the same options, so that a bag is made once."""
    if policy == "node-deleted":
        return partial(_without_each_node, width=width)
    if policy == "edge-deleted":
        return partial(_without_each_edge, width=width)
    return partial(_ego_nets, radius=radius, width=width)


def _ego_nets(graph: GraphTensors, radius: int, width: int) -> Bag:
    """Round each node, all nodes that can reach it in `radius` arcs."""
    size = graph.node_count
    keys = torch.arange(size, device=graph.device) * (size + 1)
    for _ in range(radius):
        arcs, receivers = _arcs_into(keys % size, graph)
        senders = keys[receivers] // size * size + graph.edge_index[0, arcs]
        keys = torch.cat([keys, senders]).unique()
    _require_room_for_nodes(len(keys), width)
    return _copy(graph, keys, graph.member, Copies("round node", graph.node_rows))


def _without_each_node(graph: GraphTensors, width: int) -> Bag:
    """The node stays, with no edges, as in the authors' code."""
    keys = _whole_copies(graph, graph.member, width)
    bag = _copy(graph, keys, graph.member, Copies("without node", graph.node_rows))
    is_deleted = bag.originals == bag.graph.member
    return replace(bag, graph=bag.graph.take_arcs(~is_deleted[bag.graph.edge_index].any(dim=0)))


def _without_each_edge(graph: GraphTensors, width: int) -> Bag:
    """A graph with no edges keeps one copy of itself."""
    rows, edge_of_arc = graph.edge_rows.unique(return_inverse=True)
    owners = torch.zeros_like(rows)
    owners[edge_of_arc] = graph.member[graph.edge_index[1]]
    edgeless = (torch.bincount(owners, minlength=graph.graph_count) == 0).nonzero().flatten()
    rows, owners = (
        torch.cat([rows, torch.full_like(edgeless, ADDED)]),
        torch.cat([owners, edgeless]),
    )
    bag = _copy(graph, _whole_copies(graph, owners, width), owners, Copies("without edge", rows))
    copied = bag.graph
    kept = copied.edge_rows != rows[copied.member[copied.edge_index[1]]]
    return replace(bag, graph=copied.take_arcs(kept))


def _whole_copies(graph: GraphTensors, owners: Tensor, width: int) -> Tensor:
    members = Grouping.by(graph.member, graph.graph_count)
    _require_room_for_nodes(int(members.counts[owners].sum()), width)
    nodes, copies = members.of(owners)
    return copies * graph.node_count + nodes


def _copy(graph: GraphTensors, keys: Tensor, owners: Tensor, copies: Copies) -> Bag:
    """The subgraphs induced by these sorted keys, each of them copy · node count + node."""
    size = graph.node_count
    member, originals = keys // size, keys % size
    arcs, targets = _arcs_into(originals, graph)
    wanted = member[targets] * size + graph.edge_index[0, arcs]
    sources = torch.searchsorted(keys, wanted).clamp(max=len(keys) - 1)
    inside = (keys[sources] == wanted).nonzero().flatten()
    copied = replace(
        graph.take_arcs(arcs[inside]),
        node_rows=graph.node_rows[originals],
        member=member,
        graph_count=len(owners),
        outside_degree=graph.outside_degree.new_zeros(len(keys)),
        edge_index=torch.stack([sources[inside], targets[inside]]),
        incidence=None,
        copies=copies,
    )
    return Bag(copied, originals, owners)


def _arcs_into(nodes: Tensor, graph: GraphTensors) -> tuple[Tensor, Tensor]:
    count = int(graph.arcs_in.counts[nodes].sum())
    require_room(count * _NUMBERS_FOR_A_COPIED_ARC, f"A bag with {count:,} copied edges", _REMEDY)
    return graph.arcs_in.of(nodes)


def _require_room_for_nodes(count: int, width: int) -> None:
    require_room(count * width, f"A bag with {count:,} copied nodes", _REMEDY)


_REMEDY = "Choose ego-nets of a smaller radius, a smaller batch or a lower width."
