"""Data sets in formats that users also bring, and so read by the same readers.

The readers are imported late, since they load pandas.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

from engine.graphs.datasets.declaration import Dataset
from engine.graphs.datasets.files import DataFiles
from engine.graphs.molecules import SMILES_COLUMN
from engine.graphs.record import Graph, Source
from engine.graphs.table import Categories, Table

_CORA_ML = "https://github.com/danielzuegner/gnn-meta-attack"
_KNOWLEDGE_GRAPHS = "https://github.com/ZhenfengLei/KGDatasets"
_MOLECULENET = "https://moleculenet.org"
_TRIPLES = ("train.txt", "valid.txt", "test.txt")
_ESOL_FILE, _BBBP_FILE = "delaney-processed.csv", "BBBP.csv"


def _cora_ml(folder: Path) -> Graph:
    from engine.graphs.readers import Choices, Upload, read_graph

    graph = read_graph(
        Upload.from_path(folder / "cora_ml.npz"), choices=Choices(directed=False)
    ).graph
    words, label = graph.node_table.column("features"), graph.node_table.label_column
    assert isinstance(label, Categories)
    topics = tuple(path.rpartition("/")[2].replace("_", " ") for path in label.categories)
    columns = (replace(words, name="words"), Categories("topic", label.codes, topics))
    notes = ("Citations are read as undirected. A word's value is its TF-IDF in the abstract.",)
    return replace(graph, node_table=Table(columns, ("words",), "topic"), weights=None, notes=notes)


def _umls(folder: Path) -> Graph:
    from engine.graphs.readers import Choices, Layout, Upload, read_graph

    triples = b"\n".join((folder / name).read_bytes().strip() for name in _TRIPLES)
    choices = Choices(layout=Layout.TRIPLES, header=False, directed=True)
    note = (
        "The training, validation and test triples are together in one graph. A relation is an "
        "edge's type, which models may read, so it is not also a label."
    )
    graph = read_graph(Upload("umls.txt", triples), choices=choices).graph
    return replace(graph, edge_table=Table(), notes=(note,))


def _molecules(path: Path, label: str) -> Graph:
    from engine.graphs.readers import Choices, Upload, read_graph

    choices = Choices(label=label, node_id="")
    return read_graph(Upload.from_path(path), choices=choices).graph


def _esol(folder: Path) -> Graph:
    return _molecules(folder / _ESOL_FILE, "measured log solubility in mols per litre")


def _bbbp(folder: Path) -> Graph:
    graph = _molecules(folder / _BBBP_FILE, "p_np")
    assert graph.members is not None
    label = graph.members.table.label_column
    assert isinstance(label, Categories)
    names = tuple({"0": "does not cross", "1": "crosses"}[value] for value in label.categories)
    label = Categories("blood–brain barrier", label.codes, names)
    rest = (graph.members.table.column(name) for name in ("name", SMILES_COLUMN))
    table = Table((label, *rest), label=label.name)
    return replace(graph, members=replace(graph.members, table=table))


def _moleculenet_addresses(file: str) -> list[str]:
    from torch_geometric.datasets import MoleculeNet

    return [MoleculeNet.url.format(file)]


CORA_ML = Dataset(
    "cora-ml",
    "Cora-ML",
    "2,995 machine-learning papers whose features are real words: predict the topic.",
    Source("McCallum et al. (2000); Bojchevski and Günnemann (2018)", _CORA_ML),
    _cora_ml,
    DataFiles("cora_ml", ("cora_ml.npz",), lambda: [f"{_CORA_ML}/raw/HEAD/data/cora_ml.npz"]),
)
UMLS = Dataset(
    "umls",
    "UMLS",
    "A knowledge graph of 135 biomedical concepts and 46 relations: predict missing links.",
    Source("McCray (2003); Kemp et al. (2006)", _KNOWLEDGE_GRAPHS),
    _umls,
    DataFiles(
        "knowledge_graphs/UMLS",
        _TRIPLES,
        lambda: [f"{_KNOWLEDGE_GRAPHS}/raw/HEAD/UMLS/{name}" for name in _TRIPLES],
    ),
)
ESOL = Dataset(
    "esol",
    "ESOL",
    "1,128 molecules: predict how well one dissolves in water.",
    Source("Delaney (2004); Wu et al. (2018)", _MOLECULENET),
    _esol,
    DataFiles("moleculenet/esol/raw", (_ESOL_FILE,), partial(_moleculenet_addresses, _ESOL_FILE)),
)
BBBP = Dataset(
    "bbbp",
    "BBBP",
    "2,039 drugs and other molecules: predict whether one crosses the blood–brain barrier.",
    Source("Martins et al. (2012); Wu et al. (2018)", _MOLECULENET),
    _bbbp,
    DataFiles("moleculenet/bbbp/raw", (_BBBP_FILE,), partial(_moleculenet_addresses, _BBBP_FILE)),
)
