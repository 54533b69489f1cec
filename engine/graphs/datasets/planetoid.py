"""The three citation networks of Yang, Cohen and Salakhutdinov (2016), with their public split."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse

from engine.graphs.cache import Arrays, cached_arrays
from engine.graphs.datasets.declaration import Dataset
from engine.graphs.datasets.files import DataFiles
from engine.graphs.generators.declaration import numbered
from engine.graphs.record import Graph, Part, Source
from engine.graphs.table import MISSING, Categories, Table, Vectors

_PARTS = ("x", "tx", "allx", "y", "ty", "ally", "graph", "test.index")
_NOTE = (
    "The published files name neither words nor classes. "
    "The class names are those of the original data, matched by the classes' sizes."
)


def _declare(title: str, summary: str, credit: str, classes: tuple[str, ...]) -> Dataset:
    name = title.lower()
    names = tuple(f"ind.{name}.{part}" for part in _PARTS)
    source = Source(
        f"{credit}; split by Yang, Cohen and Salakhutdinov (2016)",
        "https://github.com/kimiyoung/planetoid",
    )
    files = DataFiles(f"planetoid/{title}/raw", names, partial(_addresses, names))
    return Dataset(name, title, summary, source, partial(_load, name, classes), files)


def _addresses(names: tuple[str, ...]) -> list[str]:
    from torch_geometric.datasets import Planetoid

    return [f"{Planetoid.url}/{name}" for name in names]


def _load(name: str, classes: tuple[str, ...], folder: Path) -> Graph:
    # The cache spares later loads the import of PyG, which takes seconds.
    contents = b"".join((folder / f"ind.{name}.{part}").read_bytes() for part in _PARTS)
    arrays = cached_arrays("planetoid-1", contents, partial(_parse, name, folder))
    pairs, codes, split, shape, *stored = arrays
    matrix = sparse.csr_array(tuple(stored), shape=tuple(shape))
    words = replace(Vectors.numbered("words", "word", matrix), scaling="row-sum")
    notes = [_NOTE]
    # CiteSeer cites papers that it does not describe; PyG gives them the first class.
    undescribed = (np.diff(matrix.indptr) == 0) & (split == Part.UNUSED)
    if undescribed.any():
        notes.append(f"{undescribed.sum()} papers have neither words nor a class.")
    label = Categories("topic", np.where(undescribed, MISSING, codes), classes)
    table = Table((words, label), (words.name,), label.name)
    ids = numbered(len(codes))
    return Graph.build(name, ids, pairs, node_table=table, split=split, notes=tuple(notes))


def _parse(name: str, folder: Path) -> Arrays:
    from torch_geometric.io import read_planetoid_data

    data = read_planetoid_data(str(folder), name)
    pairs = np.unique(np.sort(data.edge_index.numpy().T, axis=1), axis=0)
    masks = [mask.numpy() for mask in (data.train_mask, data.val_mask, data.test_mask)]
    split = np.select(masks, [Part.TRAIN, Part.VALIDATION, Part.TEST], Part.UNUSED)
    words = sparse.csr_array(data.x.numpy())
    shape = np.array(words.shape)
    return pairs, data.y.numpy(), split, shape, words.data, words.indices, words.indptr


CORA = _declare(
    "Cora",
    "2,708 machine-learning papers and their citations: predict the topic from the words.",
    "McCallum et al. (2000); Sen et al. (2008)",
    (
        "Theory",
        "Reinforcement Learning",
        "Genetic Algorithms",
        "Neural Networks",
        "Probabilistic Methods",
        "Case Based",
        "Rule Learning",
    ),
)
CITESEER = _declare(
    "CiteSeer",
    "3,327 computer-science papers, more thinly linked than Cora's: predict the topic.",
    "Giles, Bollacker and Lawrence (1998); Sen et al. (2008)",
    (
        "Artificial Intelligence",
        "Machine Learning",
        "Information Retrieval",
        "Databases",
        "Agents",
        "Human-Computer Interaction",
    ),
)
PUBMED = _declare(
    "PubMed",
    "19,717 papers on diabetes and their citations: predict the kind of diabetes.",
    "Namata et al. (2012)",
    ("Experimental diabetes", "Type 2 diabetes", "Type 1 diabetes"),
)
