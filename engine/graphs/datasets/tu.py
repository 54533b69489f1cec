"""Collections in the TU format, whose files number the atoms, bonds and classes that we name."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.graphs.datasets.declaration import Dataset
from engine.graphs.datasets.files import DataFiles
from engine.graphs.generators.motifs import IN_MOTIF
from engine.graphs.layout import with_positions
from engine.graphs.molecules import BOND_TYPES, ELEMENT_COLUMN
from engine.graphs.record import Graph, Source
from engine.graphs.table import Categories, Column, Numbers, Table

_ADDRESS = "https://chrsmrrs.github.io/datasets/"
_PARTS = {
    "MUTAG": ("edge_labels",),
    "Mutagenicity": ("edge_labels", "edge_gt"),
    "PROTEINS": ("node_attributes",),
}


def _file_names(name: str) -> tuple[str, ...]:
    parts = ("A", "graph_indicator", "graph_labels", "node_labels", *_PARTS[name])
    return tuple(f"{name}_{part}.txt" for part in parts)


def _addresses(name: str) -> list[str]:
    if name == "Mutagenicity":
        # Only this copy has the ground truth.
        return ["https://github.com/flyingdoog/PGExplainer/raw/HEAD/dataset/Mutagenicity.zip"]
    from torch_geometric.datasets import TUDataset

    return [f"{TUDataset.url}/{name}.zip"]


def _files(name: str) -> DataFiles:
    return DataFiles(f"tu/{name}/raw", _file_names(name), partial(_addresses, name))


def _read(name: str, folder: Path, label: str, classes: Mapping[int, str]) -> Graph:
    from engine.graphs.readers.tu import read_tu

    graph = read_tu(name, {file: (folder / file).read_bytes() for file in _file_names(name)})
    assert graph.members is not None
    table = Table((_named(graph.members.table.label_column, label, classes),), label=label)
    return replace(graph, members=replace(graph.members, table=table), notes=())


def _named(column: Column | None, name: str, meanings: Mapping[int, str]) -> Categories:
    """The categories in the order of `meanings`, which says what each number stands for."""
    assert isinstance(column, Categories)
    codes = np.array([list(meanings).index(int(number)) for number in column.categories])
    return Categories(name, codes[column.codes], tuple(meanings.values()))


def _as_molecules(graph: Graph, symbols: str, bond_numbers: tuple[int, ...]) -> Graph:
    """`bond_numbers` are the file's numbers for single, double, triple and aromatic bonds."""
    atoms = graph.node_table.column("node label")
    elements = _named(atoms, ELEMENT_COLUMN, dict(enumerate(symbols.split())))
    bonds = dict(zip(bond_numbers, BOND_TYPES, strict=False))
    return replace(
        graph,
        node_table=Table((elements,), (elements.name,)),
        node_names=tuple(elements.texts),
        edge_types=_named(graph.edge_types, "bond", bonds),
        molecular=True,
    )


def _mutag(folder: Path) -> Graph:
    graph = _read("MUTAG", folder, "mutagenicity", {-1: "non-mutagenic", 1: "mutagenic"})
    note = (
        "MUTAG has no ground truth for explanations: molecules of both classes hold nitro groups."
    )
    return with_positions(
        replace(_as_molecules(graph, "C N O F I Cl Br", (1, 2, 3, 0)), notes=(note,))
    )


def _mutagenicity(folder: Path) -> Graph:
    graph = _read("Mutagenicity", folder, "mutagenicity", {0: "mutagen", 1: "non-mutagen"})
    graph = _as_molecules(graph, "C O Cl H N F Br S P I Na K Li Ca", (0, 1, 2))
    truth = graph.edge_table.column("ground truth")
    assert isinstance(truth, Numbers)
    atoms = np.isin(np.arange(graph.node_count), graph.edges[:, truth.values > 0])
    return replace(
        graph,
        node_table=graph.node_table.with_column(Numbers(IN_MOTIF, atoms.astype(float))),
        edge_table=Table((replace(truth, name=IN_MOTIF),)),
        notes=(
            "The ground truth marks NO₂ and NH₂ groups. They are a hint, not the rule: "
            "many mutagens have none, and some non-mutagens have one.",
        ),
    )


def _proteins(folder: Path) -> Graph:
    graph = _read("PROTEINS", folder, "function", {1: "enzyme", 2: "non-enzyme"})
    kinds = {0: "helix", 1: "sheet", 2: "turn"}
    columns = (
        _named(graph.node_table.column("node label"), "structure", kinds),
        replace(graph.node_table.column("attribute 1"), name="length"),
    )
    return replace(graph, node_table=Table(columns, ("structure", "length")))


MUTAG = Dataset(
    "mutag",
    "MUTAG",
    "188 nitro compounds: predict whether one makes a bacterium mutate.",
    Source("Debnath et al. (1991); Kriege and Mutzel (2012); Morris et al. (2020)", _ADDRESS),
    _mutag,
    _files("MUTAG"),
)
MUTAGENICITY = Dataset(
    "mutagenicity",
    "Mutagenicity",
    "4,337 molecules with their NO₂ and NH₂ groups marked: predict whether one is a mutagen.",
    Source(
        "Kazius, McGuire and Bursi (2005); Riesen and Bunke (2008); "
        "ground truth by Luo et al. (2020)",
        "https://github.com/flyingdoog/PGExplainer",
    ),
    _mutagenicity,
    _files("Mutagenicity"),
)
PROTEINS = Dataset(
    "proteins",
    "PROTEINS",
    "1,113 proteins as graphs of helices, sheets and turns: predict whether one is an enzyme.",
    Source("Dobson and Doig (2003); Borgwardt et al. (2005); Morris et al. (2020)", _ADDRESS),
    _proteins,
    _files("PROTEINS"),
)
