from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem

from engine.graphs.layout import with_positions
from engine.graphs.molecules import PLACED_AT_ONCE, molecule_collection, parse_smiles


def collection(*smiles):
    return molecule_collection("test", [parse_smiles(text) for text in smiles], smiles)


def test_atoms_and_bonds_are_named():
    graph = collection("CCO", "N#Cc1ccccc1C(=O)[O-]").member("N#Cc1ccccc1C(=O)[O-]")
    assert "".join(graph.node_names) == "NCCCCCCCCOO"
    assert graph.node_table.column("element").texts == list(graph.node_names)
    assert graph.node_table.column("charge").values.tolist() == [0] * 10 + [-1]
    assert graph.node_table.column("hydrogens").values.sum() == 4
    assert graph.node_table.column("in ring").values.sum() == 6
    assert sorted(graph.edge_types.texts) == ["aromatic"] * 6 + ["double"] + ["single"] * 3 + [
        "triple"
    ]
    assert graph.members.table.names == ("SMILES",)
    assert graph.members.table.features == ()


def test_hydrogens_count_the_same_when_they_are_atoms():
    graph = molecule_collection("test", [Chem.AddHs(parse_smiles("CO"))], ["methanol"])
    assert graph.node_table.column("hydrogens").values.tolist() == [3, 1, 0, 0, 0, 0]


@pytest.mark.parametrize(("smiles", "atoms"), [("C", 1), ("[Na+].[Cl-]", 2)])
def test_molecules_without_bonds(smiles, atoms):
    graph = collection(smiles)
    assert (graph.node_count, graph.edge_count) == (atoms, 0)
    for drawn in (graph, with_positions(replace(graph, positions=None))):
        assert len(np.unique(drawn.positions, axis=0)) == atoms


def test_a_large_collection_places_a_member_on_demand():
    count = PLACED_AT_ONCE + 1
    graph = molecule_collection(
        "many", [parse_smiles("c1ccccc1C#CC")] * count, list(map(str, range(count)))
    )
    assert graph.positions is None
    points = with_positions(graph.member("7")).positions
    ring = points[:6] - points[:6].mean(axis=0)
    assert np.linalg.norm(ring, axis=1) == pytest.approx(np.ones(6), abs=0.01)
    assert np.linalg.norm(points[8] - points[5]) == pytest.approx(3, abs=0.01), "a straight alkyne"


@pytest.mark.parametrize("text", ["", "C(", "C(C)(C)(C)(C)C"])
def test_bad_smiles_gives_none_and_logs_nothing(text, capfd):
    assert parse_smiles(text) is None
    assert capfd.readouterr() == ("", "")
