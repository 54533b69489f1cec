"""Small graphs for the generators' tests."""

import networkx as nx
import numpy as np
from hypothesis import strategies

from engine.generate.shapes import Shape, Vocabulary
from engine.graphs.readers import Upload, read_graph
from engine.graphs.stacking import collect
from engine.graphs.table import Table

SEEDS = strategies.integers(0, 10_000)
SMILES = [
    *("CCO", "CCN", "CC=O", "CC#N", "C1CC1", "C1CCCCC1", "CC(C)O", "CCCC", "CC(=O)O", "ClCCl"),
    *("c1ccccc1", "c1ccncc1", "Cc1ccccc1", "Oc1ccccc1", "c1cc[nH]c1", "O=[N+]([O-])c1ccccc1"),
]


def shape_of(network):
    links = nx.to_numpy_array(network, weight=None, dtype=np.int8)
    return Shape(np.ones(len(links), dtype=np.int64), links)


def network_of(shape):
    return nx.from_numpy_array(shape.links > 0)


def random_shapes(seed, count=5, sizes=(2, 10)):
    """Sparse to dense, so some are in pieces."""
    rng = np.random.default_rng(seed)
    return [
        shape_of(nx.gnp_random_graph(int(rng.integers(*sizes)), rng.random(), seed=seed + turn))
        for turn in range(count)
    ]


def collection_of(networks):
    graphs = [Vocabulary().graph_of(shape_of(one), "") for one in networks]
    return collect("Mine", graphs, [f"g{row}" for row in range(len(graphs))], Table())


def rings(count=20):
    return collection_of(nx.cycle_graph(5 + row % 3) for row in range(count))


def molecules(written=SMILES):
    return read_graph(Upload("mine.smi", "\n".join(written).encode())).graph
