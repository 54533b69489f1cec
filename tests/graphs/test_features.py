from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from engine.errors import UserError
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Numbers, Table, Texts, Vectors

PATH = Graph.build("path", "abcd", [(0, 1), (1, 2), (2, 3)])


def holding(*columns):
    return replace(PATH, node_table=Table(columns, tuple(column.name for column in columns)))


def named(encoding, graph):
    values = encoding.node_features(graph).toarray().T.tolist()
    return dict(zip(encoding.feature_names, values, strict=True))


@given(st.lists(st.integers(2, 1000), min_size=4, max_size=4, unique=True))
def test_numbers_are_standardised_by_the_training_rows_alone(numbers):
    values = np.array(numbers, dtype=float)
    graph = holding(Numbers("x", values))
    expected = (values - values[:3].mean()) / values[:3].std()
    assert named(Encoding.fit(graph, np.arange(3)), graph)["x"] == pytest.approx(expected, rel=1e-5)


def test_a_missing_number_counts_as_the_mean_and_is_flagged():
    graph = holding(Numbers("x", np.array([2, np.nan, 4, np.inf])))
    assert named(Encoding.fit(graph), graph) == {"x": [-1, 0, 1, 0], "x is missing": [0, 1, 0, 1]}


def test_categories_match_by_name_and_an_unknown_one_is_all_zeros():
    encoding = Encoding.fit(holding(Categories.from_texts("c", ["p", "q", "q", "p"])))
    other = holding(Categories.from_texts("c", ["a", "q", "", "p"]))
    assert named(encoding, other) == {"c = p": [0, 0, 0, 1], "c = q": [0, 1, 0, 0]}


def test_words_come_from_the_training_rows():
    graph = holding(Texts("t", ("Red fox", "red, red", "", "secret fox")))
    encoding = Encoding.fit(graph, np.arange(3))
    assert named(encoding, graph) == {"t: fox": [1, 0, 0, 1], "t: red": [1, 1, 0, 0]}


def test_vectors_match_by_name_and_sum_to_one():
    counts = sparse.csr_array(np.array([[1.0, 3], [0, 0], [2, 0], [1, 1]]))
    encoding = Encoding.fit(holding(Vectors("w", counts, ("u", "v"), "row-sum")))
    swapped = holding(Vectors("w", counts[:, [1, 0]], ("v", "u"), "row-sum"))
    assert named(encoding, swapped) == {"u": [0.25, 0, 1, 0.5], "v": [0.75, 0, 0, 0.5]}


def test_degree_follows_an_edit_with_the_old_scaling():
    encoding = Encoding.fit(PATH, derived="degree")
    before, after = named(encoding, PATH), named(encoding, PATH.take_edges(np.array([0, 1])))
    assert after["degree = 0"] == [0, 0, 0, 1]
    assert after["log degree"][:3] == [before["log degree"][row] for row in (0, 1, 0)]


def test_markers_follow_ids_and_a_new_node_has_none():
    other = replace(PATH, node_ids=("b", "a", "new", "d"))
    features = named(Encoding.fit(PATH), other)
    assert (features["is node a"], features["is node c"]) == ([0, 1, 0, 0], [0, 0, 0, 0])


def test_a_column_of_another_kind_is_named():
    encoding = Encoding.fit(holding(Numbers("x", np.arange(4.0))))
    with pytest.raises(UserError, match="'x' held numbers"):
        encoding.node_features(holding(Texts("x", tuple("abcd"))))
