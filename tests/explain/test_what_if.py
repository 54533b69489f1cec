from dataclasses import replace

import numpy as np
from scipy import sparse

from engine.explain.what_if import WhatIf, known_elements, stored_features
from engine.graphs.encoding import Encoding
from engine.graphs.molecules import molecule_collection, parse_smiles
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Numbers, Table, Texts, Vectors
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.samples import quick_run, random_graph


def test_any_feature_goes_to_zero_at_the_reached_nodes_and_nothing_else_moves():
    columns = (
        Numbers("age", np.array([20.0, np.nan, 50, 90])),
        Categories.from_texts("town", ["Ayr", "Ely", "Ayr", "Ayr"]),
        Texts("title", ("Graph nets", "graphs, graph", "nets", "graph")),
        Vectors("counts", sparse.csr_array(np.arange(1.0, 9).reshape(4, 2)), ("cat", "dog")),
    )
    table = Table(columns, tuple(column.name for column in columns))
    graph = Graph.build("mixed", "abcd", [(0, 1)], node_table=table)
    encoding, reached = Encoding.fit(graph), np.arange(3)
    assert stored_features(encoding) == set(encoding.feature_names)
    for index, name in enumerate(encoding.feature_names):
        expected = encoding.node_features(graph).toarray()
        expected[reached, index] = 0
        edited = WhatIf(features_off=(name,)).apply(graph, encoding, reached)
        np.testing.assert_allclose(encoding.node_features(edited).toarray(), expected, atol=1e-6)


def test_changes_predict_as_a_graph_built_that_way_does():
    graph = random_graph(edges=50)
    run = quick_run(graph, "gcn")
    changes = WhatIf(edges_off=(7, 9), nodes_off=("n22",), new_edges=(("n3", "n23"),))
    edited = changes.apply(graph, run.encoding, np.arange(24))
    pairs = np.vstack([np.delete(graph.edges.T, [7, 9], axis=0), (3, 23)])
    pairs = pairs[(pairs != 22).all(axis=1)]
    built = replace(graph, edges=pairs.T.copy(), edge_ids=np.arange(len(pairs)))
    tried = Predictor(run, edited).predict(Target("n3"))
    np.testing.assert_allclose(tried, Predictor(run, built).predict_all()[3], atol=1e-5)
    assert not np.allclose(tried, run.predictions[3])


def test_an_atom_changes_its_element_and_its_name():
    molecules = molecule_collection("pair", [parse_smiles("CCO"), parse_smiles("CCN")], ["a", "b"])
    encoding = Encoding.fit(molecules)
    assert known_elements(encoding) == ("C", "N", "O")
    edited = WhatIf(new_elements=(("2", "N"),)).apply(molecules.member("a"), encoding, np.arange(3))
    assert edited.display_names == ("C", "C", "N")
    assert encoding.node_features(edited).toarray()[2, :3].tolist() == [0, 1, 0]
