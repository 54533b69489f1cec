"""Protein–protein interactions in 24 human tissues, split by whole graphs."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.graphs.datasets.declaration import Dataset
from engine.graphs.datasets.files import DataFiles
from engine.graphs.generators.declaration import numbered
from engine.graphs.record import Graph, Part, Source
from engine.graphs.stacking import collect
from engine.graphs.table import Table, Vectors

_PARTS = {"train": Part.TRAIN, "valid": Part.VALIDATION, "test": Part.TEST}
_FILES = ("feats.npy", "graph_id.npy", "graph.json", "labels.npy")


def _addresses() -> list[str]:
    from torch_geometric.datasets import PPI

    return [PPI.url]


def _tissues(folder: Path, prefix: str) -> Iterator[Graph]:
    links = json.loads((folder / f"{prefix}_graph.json").read_bytes())["links"]
    ends = np.array([(link["source"], link["target"]) for link in links])
    pairs = np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]], axis=1), axis=0)
    features = Vectors.numbered("gene sets", "gene set", np.load(folder / f"{prefix}_feats.npy"))
    label = Vectors.numbered("functions", "function", np.load(folder / f"{prefix}_labels.npy"))
    table = Table((features, label), (features.name,), label.name)
    whole = Graph.build(prefix, numbered(len(label)), pairs, node_table=table)
    tissue_of = np.load(folder / f"{prefix}_graph_id.npy")
    for tissue in np.unique(tissue_of):
        graph = whole.take_nodes(np.flatnonzero(tissue_of == tissue))
        yield replace(graph, node_ids=tuple(numbered(graph.node_count)))


def _ppi(folder: Path) -> Graph:
    tissues = [
        (graph, part) for prefix, part in _PARTS.items() for graph in _tissues(folder, prefix)
    ]
    graphs, parts = zip(*tissues, strict=True)
    return replace(
        collect("PPI", graphs, numbered(len(graphs)), Table()),
        split=np.array(parts),
        notes=("The published files name neither the gene sets nor the functions.",),
    )


PPI = Dataset(
    "ppi",
    "PPI",
    "Proteins that interact in 24 tissues: predict 121 functions in tissues never trained on.",
    Source(
        "Zitnik and Leskovec (2017); Hamilton, Ying and Leskovec (2017)",
        "https://snap.stanford.edu/graphsage/",
    ),
    _ppi,
    DataFiles("ppi/raw", tuple(f"{part}_{file}" for part in _PARTS for file in _FILES), _addresses),
)
