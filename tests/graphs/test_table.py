import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.graphs.table import Categories, Numbers, Table

AGE, SIZE = Numbers("age", np.array([1.0, np.nan])), Numbers("size", np.array([3.0, 4.0]))


@given(st.lists(st.text(max_size=2)))
def test_categories_give_their_texts_back(texts):
    column = Categories.from_texts("kind", texts)
    assert column.texts == texts
    assert column.known.tolist() == [bool(text) for text in texts]


def test_the_label_cannot_be_a_feature():
    with pytest.raises(ValueError, match="cannot also be a feature"):
        Table((AGE,), ("age",), "age")


def test_column_names_cannot_repeat():
    with pytest.raises(ValueError, match="repeat"):
        Table((AGE, AGE))


def test_a_missing_column_is_named_beside_those_that_exist():
    with pytest.raises(UserError, match=r"'height'.*'age', 'size'"):
        Table((AGE, SIZE), label="height")


def test_a_column_is_replaced_in_place():
    table = Table((AGE, SIZE), ("age",), "size").with_column(Numbers("age", np.array([7.0, 8.0])))
    assert table.names == ("age", "size")
    assert table.take(np.array([1])).feature_columns[0].values.tolist() == [8.0]
