"""XGNN's graphs are real inputs, typical of their class, and valid molecules."""

from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem

from engine.errors import UserError
from engine.graphs.molecules import molecule_collection, parse_smiles
from engine.graphs.table import Categories, Table
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.explain.cases import ask, trained
from tests.samples import quick_run

SMILES = (
    "CCCl",
    "CCO",
    "ClCCCl",
    "CC=O",
    "CC(Cl)C",
    "CC#N",
    "Clc1ccccc1",
    "c1ccccc1",
    "ClCO",
    "CCN",
)


@pytest.mark.parametrize(
    ("task", "target"),
    [("node", Target("0")), ("link", Target(link=("0", "1"))), ("graph", Target())],
)
def test_every_frame_is_a_fresh_prediction_on_a_growing_graph(task, target):
    predictor = trained("gin", task)
    found = ask(predictor, "xgnn", edges=4, budget=30)
    chosen = predictor.run.objective.names.index(found.class_name)
    assert [frame.grown.edge_count for frame in found.frames] == list(range(len(found.frames)))
    for frame in found.frames:
        fresh = Predictor(predictor.run, frame.grown).predict(target)[chosen]
        assert frame.prediction == pytest.approx(fresh, abs=1e-5)


@pytest.mark.parametrize("elements_only", [False, True])
def test_grows_a_valid_molecule_of_the_class(elements_only):
    label = Categories("kind", np.arange(40) % 2, ("chlorinated", "other"))
    molecules = [parse_smiles(text) for text in SMILES * 4]
    graph = molecule_collection(
        "m", molecules, [*map(str, range(40))], Table((label,), label="kind")
    )
    if elements_only:
        graph = replace(graph, node_table=replace(graph.node_table, features=("element",)))
    predictor = Predictor(quick_run(graph, "gcn", epochs=40, learning_rate=0.02))
    found = ask(predictor, "xgnn", Target(), class_name="chlorinated", nodes=6, budget=40)
    grown = found.grown
    assert found.prediction > 0.9
    assert "Cl" in grown.node_names
    orders = [
        {"single": 1, "double": 2, "triple": 3, "aromatic": 1.5}[t] for t in grown.edge_types.texts
    ]
    bonds = np.bincount(grown.edges.ravel(), np.tile(orders, 2))
    assert all(
        bonds <= [Chem.GetPeriodicTable().GetDefaultValence(atom) for atom in grown.node_names]
    )


def test_with_no_target_it_needs_a_class():
    with pytest.raises(UserError, match="Name the class"):
        ask(trained("gin", "graph"), "xgnn", Target())
