"""The three classic models of random graphs."""

from dataclasses import dataclass, replace

import networkx as nx

from engine.graphs.convert import from_networkx
from engine.graphs.generators.declaration import Generator, seed_option
from engine.graphs.generators.regular import circle
from engine.graphs.record import Graph
from engine.options import Options, option

_LARGEST_RING = 60


@dataclass(frozen=True)
class ErdosRenyiOptions(Options):
    nodes: int = option(30, "Nodes", low=2, high=1000)
    mean_degree: float = option(3.0, "Expected degree", low=0, high=20)
    seed: int = seed_option()


@dataclass(frozen=True)
class BarabasiAlbertOptions(Options):
    nodes: int = option(40, "Nodes", low=10, high=1000)
    attachments: int = option(2, "Edges for each new node", low=1, high=8)
    seed: int = seed_option()


@dataclass(frozen=True)
class SmallWorldOptions(Options):
    nodes: int = option(24, "Nodes", low=12, high=1000)
    reach: int = option(2, "Neighbours on each side", low=1, high=5)
    rewiring: float = option(0.1, "Rewiring", "Each edge's chance to be moved.", low=0, high=1)
    seed: int = seed_option()


def _erdos_renyi(options: ErdosRenyiOptions) -> Graph:
    chance = options.mean_degree / (options.nodes - 1)
    return from_networkx(
        nx.fast_gnp_random_graph(options.nodes, chance, options.seed), "Erdős–Rényi"
    )


def _barabasi_albert(options: BarabasiAlbertOptions) -> Graph:
    network = nx.barabasi_albert_graph(options.nodes, options.attachments, options.seed)
    return from_networkx(network, "Barabási–Albert")


def _small_world(options: SmallWorldOptions) -> Graph:
    network = nx.watts_strogatz_graph(
        options.nodes, 2 * options.reach, options.rewiring, options.seed
    )
    graph = from_networkx(network, "Small world")
    if options.nodes > _LARGEST_RING:
        return graph
    # On a plain circle, the edges that skip a node would hide behind that node.
    points = circle(options.nodes)
    points[::2] *= 1 + 1.2 / abs(points[0, 1])
    return replace(graph, positions=points)


ERDOS_RENYI = Generator(
    "erdos-renyi",
    "Erdős–Rényi",
    "Every pair of nodes has the same chance of an edge.",
    ErdosRenyiOptions(),
    _erdos_renyi,
)
BARABASI_ALBERT = Generator(
    "barabasi-albert",
    "Barabási–Albert",
    "New nodes prefer well-connected ones, so a few hubs grow.",
    BarabasiAlbertOptions(),
    _barabasi_albert,
)
SMALL_WORLD = Generator(
    "small-world",
    "Small world",
    "A ring of close neighbours, with a few edges moved to make shortcuts.",
    SmallWorldOptions(),
    _small_world,
)
