import torch
from hypothesis import given
from hypothesis import strategies as st

from engine.spectral.lanczos import lanczos, structural_start
from engine.spectral.matrix_functions import Diagonalised


def symmetric(size):
    square = torch.randn(size, size, dtype=torch.float64)
    return square + square.t()


@given(sizes=st.lists(st.integers(1, 7), min_size=1, max_size=3), seed=st.integers(0, 99))
def test_enough_steps_rebuild_each_component(sizes, seed):
    torch.manual_seed(seed)
    blocks = [symmetric(size) for size in sizes]
    component = torch.repeat_interleave(torch.tensor(sizes))
    start = torch.rand(sum(sizes), dtype=torch.float64) + 0.1
    vectors, tridiagonal = lanczos(torch.block_diag(*blocks).mv, start, component, 8)
    for block, basis, small in zip(blocks, vectors.split(sizes), tridiagonal, strict=True):
        torch.testing.assert_close(basis @ small @ basis.t(), block)
        assert not small.triu(2).any()
        assert not basis[:, len(block) :].any()


def test_gradients_pass_through_the_iteration():
    torch.manual_seed(0)
    start, component = torch.rand(6, dtype=torch.float64), torch.zeros(6, dtype=torch.long)
    assert torch.autograd.gradcheck(
        lambda matrix: lanczos((matrix + matrix.t()).mv, start, component, 4),
        symmetric(6).requires_grad_(),
    )


@given(seed=st.integers(0, 99))
def test_the_start_vector_follows_its_nodes(seed):
    torch.manual_seed(seed)
    arcs, new_row = torch.randint(12, (2, 30)), torch.randperm(12)
    start = structural_start(arcs, 12)
    assert torch.equal(structural_start(new_row[arcs][:, torch.randperm(30)], 12)[new_row], start)
    assert len(start.unique()) > 6


def test_a_matrix_function_has_the_true_gradient_at_repeated_eigenvalues():
    torch.manual_seed(0)
    rotation = torch.linalg.qr(torch.randn(5, 5)).Q
    matrix = (rotation * torch.tensor([0.5, 0.5, 0.5, -0.3, 1.0])) @ rotation.t()
    matrix.requires_grad_()
    ours = Diagonalised(matrix[None]).apply(lambda values: values.exp()[..., None])[0, 0]
    direction = symmetric(5).float()
    torch.testing.assert_close(ours, matrix.matrix_exp())
    torch.testing.assert_close(
        torch.autograd.grad(ours, matrix, direction),
        torch.autograd.grad(matrix.matrix_exp(), matrix, direction),
        atol=1e-2,
        rtol=1e-2,
    )
