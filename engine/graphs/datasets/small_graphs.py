"""Generated data sets that are made of many small graphs."""

from dataclasses import dataclass, replace

import networkx as nx
import numpy as np

from engine.graphs.datasets.declaration import Dataset
from engine.graphs.generators.communities import CommunityOptions, communities
from engine.graphs.generators.declaration import numbered, seed_option
from engine.graphs.generators.motifs import MOTIFS, MotifName, MotifOptions, planted_motifs
from engine.graphs.record import Graph, Source
from engine.graphs.stacking import collect
from engine.graphs.table import Categories, Table
from engine.options import Options, option

_INNER_NODES = 16


@dataclass(frozen=True)
class CollectionOptions(Options):
    graphs: int = option(1000, "Graphs", low=30, high=3000)
    seed: int = seed_option()


def _one_motif(motif: MotifName, base_nodes: int, rng: np.random.Generator) -> Graph:
    seed = int(rng.integers(2**31))
    graph = planted_motifs(MotifOptions(motif, 1, base_nodes=base_nodes, attachments=1, seed=seed))
    return replace(graph, node_table=replace(graph.node_table, label=None))


def _ba_2motifs(options: CollectionOptions) -> Graph:
    rng = np.random.default_rng(options.seed)
    half = options.graphs // 2
    kinds: list[MotifName] = [
        "house" if row < half else "five-cycle" for row in range(options.graphs)
    ]
    graphs = [_one_motif(kind, 20, rng) for kind in kinds]
    table = Table((Categories.from_texts("motif", kinds),), label="motif")
    note = "A house is a five-cycle with one more edge, so counting edges also tells the class."
    return replace(collect("", graphs, numbered(len(graphs)), table), notes=(note,))


def _two_communities(rng: np.random.Generator) -> Graph:
    half = int(rng.integers(6, 11))
    while True:
        network = nx.planted_partition_graph(2, half, 0.7, 0, seed=int(rng.integers(2**31)))
        network.add_edge(int(rng.integers(half)), half + int(rng.integers(half)))
        if nx.is_connected(network):
            side = Categories("community", np.repeat([0, 1], half), ("A", "B"))
            return Graph.build(
                "", numbered(2 * half), list(network.edges), node_table=Table((side,))
            )


def _community_small(options: CollectionOptions) -> Graph:
    rng = np.random.default_rng(options.seed)
    graphs = [_two_communities(rng) for _ in range(options.graphs)]
    note = "These graphs have no label: they are examples for a graph generator to learn from."
    return replace(collect("", graphs, numbered(len(graphs)), Table()), notes=(note,))


def _nested_motifs(options: CollectionOptions) -> Graph:
    rng = np.random.default_rng(options.seed)
    kinds: tuple[MotifName, ...] = ("house", "six-cycle", "grid")
    outer = communities(CommunityOptions(3, options.graphs // 3, 4.0, 0.6, 0, seed=options.seed))
    label = Categories("motif inside", np.repeat(np.arange(3), options.graphs // 3), kinds)
    inside = [
        _one_motif(kinds[code], _INNER_NODES - len(MOTIFS[kinds[code]].roles), rng)
        for code in label.codes
    ]
    return replace(
        outer,
        node_table=Table((label,), label=label.name),
        inner=collect("Inside the nodes", inside, outer.node_ids, Table()),
        notes=("The outer edges only hint at a node's class; the graph inside it settles it.",),
    )


BA_2MOTIFS = Dataset(
    "ba-2motifs",
    "BA-2Motifs",
    "1,000 small trees, each carrying a house or a five-cycle: predict which.",
    Source("Generated after Luo et al. (2020)", "https://github.com/flyingdoog/PGExplainer"),
    _ba_2motifs,
    options=CollectionOptions(),
)
COMMUNITY_SMALL = Dataset(
    "community-small",
    "Community-small",
    "100 graphs of 12 to 20 nodes, each two dense communities joined by one edge.",
    Source("Generated after You et al. (2018)"),
    _community_small,
    options=CollectionOptions(graphs=100),
)
NESTED_MOTIFS = Dataset(
    "nested-motifs",
    "Nested motifs",
    "120 nodes that each hold a graph: predict whether it carries a house, a cycle or a grid.",
    Source("Generated: planted motifs inside the nodes of a planted partition"),
    _nested_motifs,
    options=CollectionOptions(graphs=120),
)
