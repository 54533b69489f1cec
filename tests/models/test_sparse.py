import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.models import dropout
from engine.models.sparse import SparseMatrix, append_zero_rows, project, to_dense, to_sparse

shapes = st.tuples(st.integers(1, 9), st.integers(1, 9))


@given(shape=shapes, entries=st.integers(0, 30), seed=st.integers(0, 99))
def test_product_and_gradients_match_the_dense_ones(shape, entries, seed):
    torch.manual_seed(seed)
    rows, columns = (torch.randint(size, (entries,)) for size in shape)
    values = torch.randn(entries, requires_grad=True)
    states = torch.randn(shape[1], 3, requires_grad=True)
    dense = torch.zeros(shape).index_put((rows, columns), values, accumulate=True)
    ours = SparseMatrix.from_entries(rows, columns, values, shape) @ states
    torch.testing.assert_close(ours, dense @ states)
    torch.testing.assert_close(
        torch.autograd.grad(ours.square().sum(), (values, states)),
        torch.autograd.grad((dense @ states).square().sum(), (values, states)),
        atol=1e-4,
        rtol=1e-4,
    )


@given(shape=shapes, seed=st.integers(0, 99))
def test_row_operations_match_the_dense_ones(shape, seed):
    torch.manual_seed(seed)
    dense = torch.randn(shape).relu()
    rows = torch.randint(shape[0], (5,))
    torch.testing.assert_close(to_dense(to_sparse(dense).take_rows(rows)), dense[rows])
    torch.testing.assert_close(
        to_dense(append_zero_rows(to_sparse(dense), 2)), append_zero_rows(dense, 2)
    )


def test_dropout_keeps_the_mean_and_drops_its_share():
    torch.manual_seed(0)
    dropped = dropout.drop_features(to_sparse(torch.ones(200, 200)), 0.3, training=True).values
    assert float(dropped.mean()) == pytest.approx(1, abs=0.02)
    assert float((dropped == 0).float().mean()) == pytest.approx(0.3, abs=0.02)


def test_a_huge_dense_table_is_refused_before_it_is_allocated():
    none = torch.zeros(0, dtype=torch.long)
    with pytest.raises(UserError, match="limit is 2 GB"):
        to_dense(SparseMatrix.from_entries(none, none, none.float(), (10**6, 10**6)))


def test_dropout_on_many_values_gives_the_same_values_and_gradients(monkeypatch):
    results = []
    for compact_from in (10**9, 0):
        monkeypatch.setattr(dropout, "_COMPACT_FROM", compact_from)
        torch.manual_seed(0)
        values = torch.randn(30, 7, requires_grad=True)
        dropped = dropout.drop(values, 0.4, training=True)
        results.append((dropped, *torch.autograd.grad(dropped.square().sum(), values)))
    torch.testing.assert_close(*results)


def test_many_short_rows_are_projected_as_the_layer_does_it():
    torch.manual_seed(0)
    layer, states = torch.nn.Linear(16, 3), torch.randn(2000, 16)
    results = [
        (result, *torch.autograd.grad(result.square().mean(), layer.weight))
        for result in (project(states, layer), layer(states))
    ]
    torch.testing.assert_close(*results)
