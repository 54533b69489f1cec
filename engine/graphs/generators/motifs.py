"""Small shapes planted on a base graph, so that the right explanation is known.

After Ying et al. (2019), "GNNExplainer: Generating Explanations for Graph Neural Networks".
"""

from dataclasses import dataclass
from typing import Literal

import networkx as nx
import numpy as np
from scipy import sparse

from engine.graphs.generators.declaration import Generator, numbered, seed_option
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Numbers, Table, Vectors
from engine.options import Options, option

IN_MOTIF = "in motif"
"""The node and edge columns of ground truth: 1 inside a motif, else 0. No model sees them."""

MotifName = Literal["house", "five-cycle", "six-cycle", "grid"]

_CONSTANT_FEATURES = 10


@dataclass(frozen=True)
class Motif:
    pairs: tuple[tuple[int, int], ...]
    roles: tuple[str, ...]
    """The class of each of its nodes."""


def _ring(size: int) -> Motif:
    return Motif(tuple((node, (node + 1) % size) for node in range(size)), ("cycle",) * size)


MOTIFS = {
    "house": Motif(
        (*_ring(4).pairs, (4, 0), (4, 1)),
        ("house middle", "house middle", "house bottom", "house bottom", "house roof"),
    ),
    "five-cycle": _ring(5),
    "six-cycle": _ring(6),
    "grid": Motif(
        tuple(nx.convert_node_labels_to_integers(nx.grid_2d_graph(3, 3)).edges), ("grid",) * 9
    ),
}


@dataclass(frozen=True)
class MotifOptions(Options):
    motif: MotifName = option("house", "Motif")
    motifs: int = option(8, "Motifs", low=1, high=150)
    base: Literal["barabasi-albert", "tree"] = option("barabasi-albert", "Base graph")
    base_nodes: int = option(30, "Base nodes", low=10, high=1000)
    attachments: int = option(
        2, "Edges for each base node", "In a Barabási–Albert base.", low=1, high=8, rare=True
    )
    second_links: float = option(
        0.0, "Motifs linked twice", "As a share of the motifs.", low=0, high=1, rare=True
    )
    noise: float = option(0.0, "Random edges", "As a share of the edges.", low=0, high=0.3)
    seed: int = seed_option()


def planted_motifs(options: MotifOptions) -> Graph:
    """The base's nodes come first. Each motif hangs by its first node from the base."""
    rng = np.random.default_rng(options.seed)
    motif, network = MOTIFS[options.motif], _base(options)
    for index in range(options.motifs):
        first = len(network)
        network.add_nodes_from(range(first, first + len(motif.roles)))
        network.add_edges_from(((first + a, first + b) for a, b in motif.pairs), planted=True)
        network.add_edge(first, index * options.base_nodes // options.motifs)
        if rng.random() < options.second_links:
            opposite = first + len(motif.roles) // 2
            network.add_edge(opposite, int(rng.integers(options.base_nodes)))
    _add_random_edges(network, int(options.noise * network.number_of_edges()), rng)
    edges = np.array(list(network.edges(data="planted", default=False)), dtype=np.int64)
    roles = ("base",) * options.base_nodes + motif.roles * options.motifs
    label = Categories.from_texts("role", roles)
    truth = Numbers(IN_MOTIF, (np.arange(len(roles)) >= options.base_nodes).astype(float))
    constant = _constant_features(len(roles))
    return Graph.build(
        "Planted motifs",
        numbered(len(roles)),
        edges[:, :2],
        node_table=Table((constant, label, truth), (constant.name,), label.name),
        edge_table=Table((Numbers(IN_MOTIF, edges[:, 2].astype(float)),)),
        notes=("Every node has the same features, so only the structure can tell its class.",),
    )


def _constant_features(node_count: int) -> Vectors:
    ones = sparse.csr_array(np.ones((node_count, _CONSTANT_FEATURES), dtype=np.float32))
    names = tuple(f"constant {index + 1}" for index in range(_CONSTANT_FEATURES))
    return Vectors("constant", ones, names)


def _base(options: MotifOptions) -> nx.Graph:
    if options.base == "tree":
        return nx.full_rary_tree(2, options.base_nodes)
    return nx.barabasi_albert_graph(options.base_nodes, options.attachments, seed=options.seed)


def _add_random_edges(network: nx.Graph, count: int, rng: np.random.Generator) -> None:
    while count:
        source, target = rng.choice(len(network), 2, replace=False).tolist()
        if not network.has_edge(source, target):
            network.add_edge(source, target)
            count -= 1


PLANTED_MOTIFS = Generator(
    "planted-motifs",
    "Planted motifs",
    "Houses, cycles or grids hung on a base graph, so that the right explanation is known.",
    MotifOptions(),
    planted_motifs,
)
