"""The NCI molecules that RDKit installs, labelled by whether they hold a benzene ring."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.graphs.arrays import Ints
from engine.graphs.datasets.declaration import Dataset
from engine.graphs.generators.motifs import IN_MOTIF
from engine.graphs.molecules import molecule_collection, parse_smiles
from engine.graphs.record import Graph, Source
from engine.graphs.table import Categories, Numbers, Table, Texts
from engine.options import Options


def _nci_benzene(_: Options) -> Graph:
    from rdkit import Chem, RDConfig

    lines = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text("ascii").splitlines()
    records = [line.split() for line in lines]
    parsed = {row: parse_smiles(smiles) for row, (smiles, _) in enumerate(records)}
    molecules = {row: molecule for row, molecule in parsed.items() if molecule is not None}
    benzene = Chem.MolFromSmarts("c1:c:c:c:c:c:1")
    rings = [molecule.GetSubstructMatches(benzene) for molecule in molecules.values()]
    label = Categories(
        "benzene ring", np.array([bool(found) for found in rings], int), ("no benzene", "benzene")
    )
    numbers = Texts("NCI number", tuple(records[row][1] for row in molecules))
    note = f"{len(parsed) - len(molecules)} molecules that RDKit cannot read are left out."
    graph = molecule_collection(
        "NCI benzene",
        list(molecules.values()),
        [str(row) for row in molecules],
        Table((label, numbers), label=label.name),
        notes=(note,),
    )
    firsts = np.cumsum([0, *(molecule.GetNumAtoms() for molecule in molecules.values())])
    cycles = np.array(
        [
            first + np.array(ring)
            for first, found in zip(firsts, rings, strict=False)
            for ring in found
        ]
    )
    return _with_truth(graph, cycles)


def _with_truth(graph: Graph, cycles: Ints) -> Graph:
    """Mark the atoms and bonds of these rings; a bond between two rings is in neither."""
    ring_bonds = np.stack([cycles.ravel(), np.roll(cycles, 1, axis=1).ravel()])
    keys, ring_keys = (
        np.array([graph.node_count, 1]) @ np.sort(ends, axis=0)
        for ends in (graph.edges, ring_bonds)
    )
    atoms = Numbers(IN_MOTIF, np.isin(np.arange(graph.node_count), cycles).astype(float))
    bonds = Numbers(IN_MOTIF, np.isin(keys, ring_keys).astype(float))
    return replace(
        graph, node_table=graph.node_table.with_column(atoms), edge_table=Table((bonds,))
    )


NCI_BENZENE = Dataset(
    "nci-benzene",
    "NCI benzene",
    "About 5,000 molecules: predict whether one holds a benzene ring, whose atoms are known.",
    Source(
        "US National Cancer Institute, from RDKit; task after Sanchez-Lengeling et al. (2020)",
        "https://github.com/rdkit/rdkit/tree/master/Data/NCI",
    ),
    _nci_benzene,
)
