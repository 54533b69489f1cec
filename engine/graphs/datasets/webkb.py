"""Web pages of three universities, where linked pages tend to be of different kinds."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.graphs.datasets.declaration import Dataset
from engine.graphs.datasets.files import DataFiles
from engine.graphs.generators.declaration import numbered
from engine.graphs.record import Graph, Part, Source
from engine.graphs.table import Categories, Table, Vectors

_PAGES, _LINKS = "out1_node_feature_label.txt", "out1_graph_edges.txt"
_SOURCE = Source(
    "Craven et al. (1998); split by Pei et al. (2020)",
    "https://github.com/graphdml-uiuc-jlu/geom-gcn",
)
_NOTE = (
    "The published files name neither words nor classes. The class names are inferred from "
    "the classes' sizes, and from matching their words across the three universities."
)


def _declare(title: str, pages: int, classes: str) -> Dataset:
    name = title.lower()
    summary = f"{pages} web pages from {title}, where links mostly join pages of different kinds."
    files = DataFiles(
        f"webkb/{name}/raw", (_PAGES, _LINKS, _split_file(name)), partial(_addresses, name)
    )
    return Dataset(
        name, title, summary, _SOURCE, partial(_load, name, tuple(classes.split())), files
    )


def _split_file(name: str) -> str:
    return f"{name}_split_0.6_0.2_0.npz"


def _addresses(name: str) -> list[str]:
    from torch_geometric.datasets import WebKB

    graph_files = [f"{WebKB.url}/new_data/{name}/{file}" for file in (_PAGES, _LINKS)]
    return [*graph_files, f"{WebKB.url}/splits/{_split_file(name)}"]


def _load(name: str, classes: tuple[str, ...], folder: Path) -> Graph:
    # A line holds the page's number, its words and its class.
    lines = (folder / _PAGES).read_text("ascii").replace(",", "\t").splitlines()
    pages = np.loadtxt(lines, dtype=np.int64, skiprows=1)
    words = replace(Vectors.numbered("words", "word", pages[:, 1:-1]), scaling="row-sum")
    label = Categories("kind of page", pages[:, -1].copy(), classes)
    with np.load(folder / _split_file(name)) as stored:
        masks = [stored[key].astype(bool) for key in ("train_mask", "val_mask", "test_mask")]
    return Graph.build(
        name,
        numbered(len(pages)),
        np.unique(np.loadtxt(folder / _LINKS, dtype=np.int64, skiprows=1), axis=0),
        directed=True,
        node_table=Table((words, label), (words.name,), label.name),
        split=np.select(masks, [Part.TRAIN, Part.VALIDATION, Part.TEST], Part.UNUSED),
        notes=(_NOTE, "The split is the first of the ten published ones."),
    )


TEXAS = _declare("Texas", 183, "course staff project student faculty")
CORNELL = _declare("Cornell", 183, "course staff faculty student project")
WISCONSIN = _declare("Wisconsin", 251, "staff course student faculty project")
