import numpy as np
import pytest
from scipy import sparse

from engine.errors import UserError
from engine.graphs import roles
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Numbers, Table, Texts, Vectors

CLASSES = np.tile([0, 1, 2], 10)
NOISE = np.random.default_rng(0).normal(size=30)


def numbers(name, values):
    return Numbers(name, np.array(values, dtype=float))


def table_of(*columns):
    return Table(columns, tuple(column.name for column in columns))


def test_few_whole_numbers_are_classes_in_numeric_order():
    table = roles.with_label(table_of(numbers("Grade", [10, 2, np.nan, 2])), "grade")
    assert table.label_column.categories == ("2", "10")
    assert table.label_column.codes.tolist() == [1, 0, -1, 0]


def test_copies_of_a_class_leave_the_features():
    words = Categories.from_texts("word", np.array(["z", "x", "y"])[CLASSES].tolist())
    copies = [words, numbers("recoded", 7 - CLASSES**2), numbers("hot", CLASSES == 1)]
    copies.append(numbers("ticked", np.where(CLASSES == 2, 1, np.nan)))
    telling = numbers("telling", CLASSES + NOISE / 10)
    table = roles.with_label(table_of(numbers("y", CLASSES), telling, *copies), "y")
    assert table.features == ("telling",)
    assert roles.with_features(table, table.names).features == ("telling",)


def test_copies_of_a_quantity_leave_the_features():
    columns = [numbers("y", NOISE), numbers("units", 3 - 2 * NOISE), numbers("exp", np.exp(NOISE))]
    table = roles.with_label(table_of(*columns, numbers("other", CLASSES)), "y")
    assert isinstance(table.label_column, Numbers)
    assert table.features == ("other",)


def test_a_one_hot_copy_is_taken_out_of_a_block_of_features():
    matrix = sparse.csr_array(np.column_stack([NOISE, np.eye(3)[CLASSES], NOISE > 0]))
    table = table_of(Vectors("x", matrix, tuple("abcde")), numbers("y", CLASSES))
    assert [one.names for one in roles.with_label(table, "y").feature_columns] == [("a", "e")]


def test_two_labelled_nodes_do_not_make_every_column_a_copy():
    label = Categories.from_texts("class", ["a", "b"] + [""] * 28)
    assert roles.with_label(table_of(label, numbers("age", NOISE)), "class").features == ("age",)


def test_several_yes_no_columns_make_one_label():
    toxic = Categories.from_texts("toxic", ["Yes", "No", "No"])
    table = table_of(toxic, numbers("sweet", [1, 1, 0]), numbers("mass", [1, 2, 3]))
    labelled = roles.with_label(table, ["toxic", "sweet"])
    assert labelled.label_column.matrix.toarray().tolist() == [[1, 1], [0, 1], [0, 0]]
    assert labelled.features == ("mass",)
    with pytest.raises(UserError, match="'mass' is not yes or no"):
        roles.with_label(table, ["toxic", "mass"])


def test_an_edge_label_is_not_left_among_the_types_or_weights():
    signs = Categories.from_texts("sign", list("+-+-"))
    pairs, weights = [(0, 1), (1, 2), (2, 3), (3, 0)], np.array([1.0, -1, 1, -1])
    graph = Graph.build("", "abcd", pairs, edge_types=signs, weights=weights)
    labelled = roles.with_graph_label(graph, "SIGN")
    assert (labelled.edge_table.label, labelled.edge_table.features) == ("sign", ())
    assert labelled.edge_types is None
    assert labelled.weights is None


def test_identifiers_and_names_are_not_features():
    columns = [numbers(name, [1, 2]) for name in ("userId", "paper_id", "grid", "train_mask")]
    columns += [Texts("who", ("Ann Lee", "Bo Li")), Texts("bio", ("likes cats", "reads"))]
    assert roles.default_features(columns) == ("grid", "bio")


def test_no_label_is_guessed_among_rivals():
    first, second = (Categories.from_texts(name, list("aabb")) for name in ("town", "job"))
    assert roles.guess_label([first, numbers("age", [1, 2, 2, 1])]) == "town"
    assert roles.guess_label([first, second]) is None
