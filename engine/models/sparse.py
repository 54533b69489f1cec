"""The fast path's sparse matrix, and feature operations that keep sparse features sparse."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.index import index2ptr
from torch_geometric.nn import Linear

from engine.models.memory import require_room

SPARSE_FROM_WIDTH = 64
"""Fewer features than this are always kept dense."""
_PIECE_NUMBERS = 2**17
# Up to these sizes the calls cost more than the arithmetic, so torch's own backward passes win.
_FEW_CELLS = 2**14
_FEW_ENTRIES = 2**12
_COPIED_UP_TO = 2**20
_MANY_ROWS, _SHORT_ROW = 1024, 12


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where the non-zeros are, sorted by row. Matrices that differ only in value share one."""

    shape: tuple[int, int]
    rows: Tensor
    columns: Tensor
    _by_heads: dict[int, tuple[Pattern, Tensor]] = field(
        default_factory=dict, init=False, repr=False
    )

    @cached_property
    def offsets(self) -> Tensor:
        return index2ptr(self.rows, self.shape[0])

    @cached_property
    def cells(self) -> Tensor:
        """Each entry's place in the flattened dense matrix."""
        return self.rows * self.shape[1] + self.columns

    @cached_property
    def transposed(self) -> tuple[Pattern, Tensor]:
        """The transpose's pattern, and the order in which it holds the values."""
        columns, order = self.columns.sort(stable=True)
        rows = self.rows.index_select(0, order)
        return Pattern((self.shape[1], self.shape[0]), columns, rows), order

    def for_heads(self, heads: int) -> tuple[Pattern, Tensor]:
        """One copy for each head, interleaved, and its order of values given as (entries, heads).

        It maps (columns, heads, width) to (rows, heads, width), with neither transposed.
        """
        if heads not in self._by_heads:
            head = torch.arange(heads, device=self.rows.device)
            rows, columns = (
                (one.unsqueeze(1) * heads + head).flatten() for one in (self.rows, self.columns)
            )
            rows, order = rows.sort(stable=True)
            shape = (heads * self.shape[0], heads * self.shape[1])
            self._by_heads[heads] = Pattern(shape, rows, columns.index_select(0, order)), order
        return self._by_heads[heads]

    def multiply(self, values: Tensor, dense: Tensor) -> Tensor:
        # On a CPU, embedding_bag is several times faster than torch.sparse.mm.
        columns, offsets = self._bags
        return torch.embedding_bag(
            dense.contiguous(),
            columns,
            offsets,
            per_sample_weights=values,
            include_last_offset=True,
        )[0]

    @cached_property
    def _bags(self) -> tuple[Tensor, Tensor]:
        """32-bit indices are a third faster on many short rows, as attention heads make."""
        is_worth_it = _FEW_CELLS < len(self.columns) < _COPIED_UP_TO
        return (
            (self.columns.int(), self.offsets.int())
            if is_worth_it
            else (self.columns, self.offsets)
        )

    def dot_products(self, left: Tensor, right: Tensor) -> Tensor:
        """left[row] · right[column] over the last axis, for each entry."""
        # In pieces that stay in the cache, and with a product, which beats a sum on a short axis.
        piece = max(1, _PIECE_NUMBERS // left.shape[1:].numel()) if left.is_cpu else _PIECE_NUMBERS
        ones = left.new_ones(left.shape[-1])
        pieces = zip(self.rows.split(piece), self.columns.split(piece), strict=True)
        return torch.cat(
            [left.index_select(0, i).mul_(right.index_select(0, j)) @ ones for i, j in pieces]
        )


class _Product(torch.autograd.Function):
    """Sparse times dense, whose backward pass is one more such product with the transpose."""

    @staticmethod
    def forward(ctx: Any, matrix: SparseMatrix, values: Tensor, dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        ctx.save_for_backward(dense if ctx.needs_input_grad[1] else None)
        return matrix.pattern.multiply(values.detach(), dense.detach())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        (dense,), pattern = ctx.saved_tensors, ctx.matrix.pattern
        for_values = for_dense = None
        if ctx.needs_input_grad[1]:
            for_values = pattern.dot_products(gradient, dense)
        if ctx.needs_input_grad[2]:
            for_dense = ctx.matrix.transpose_times(gradient)
        return None, for_values, for_dense


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """A matrix in compressed rows. Entries at the same place add up."""

    pattern: Pattern
    values: Tensor
    is_symmetric: bool = False
    """True only where that is known, which spares a backward pass the transpose."""

    @classmethod
    def from_entries(
        cls, rows: Tensor, columns: Tensor, values: Tensor, shape: tuple[int, int]
    ) -> SparseMatrix:
        rows, order = rows.sort(stable=True)
        return cls(Pattern(shape, rows, columns[order]), values[order])

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.shape

    def __matmul__(self, dense: Tensor) -> Tensor:
        values, (height, width) = self.values, self.shape
        if not (torch.is_grad_enabled() and (values.requires_grad or dense.requires_grad)):
            # embedding_bag takes a slower path for any input that could have a gradient.
            return self.pattern.multiply(values.detach(), dense.detach())
        if values.requires_grad and height * width <= _FEW_CELLS:
            return self._table @ dense
        if not dense.requires_grad and len(values) <= _FEW_ENTRIES:
            return self.pattern.multiply(values, dense)
        return _Product.apply(self, values, dense)

    @cached_property
    def _table(self) -> Tensor:
        height, width = self.shape
        blank = self.values.new_zeros(height * width)
        return blank.scatter_add_(0, self.pattern.cells, self.values).view(height, width)

    def transpose_times(self, dense: Tensor) -> Tensor:
        """For backward passes, so with no gradient."""
        if self.is_symmetric:
            return self.pattern.multiply(self.values.detach(), dense)
        return self.pattern.transposed[0].multiply(self._values_by_column, dense)

    @cached_property
    def _values_by_column(self) -> Tensor:
        return self.values.detach().index_select(0, self.pattern.transposed[1])

    @cached_property
    def transposed(self) -> SparseMatrix:
        pattern, order = self.pattern.transposed
        return SparseMatrix(pattern, self.values.index_select(0, order))

    def take_rows(self, rows: Tensor, entry_count: int | None = None) -> SparseMatrix:
        entries, owners = spans(self.pattern.offsets, rows, entry_count)
        columns = self.pattern.columns.index_select(0, entries)
        pattern = Pattern((len(rows), self.shape[1]), owners, columns)
        return SparseMatrix(pattern, self.values.index_select(0, entries))


Features = Tensor | SparseMatrix


def spans(offsets: Tensor, chosen: Tensor, total: int | None = None) -> tuple[Tensor, Tensor]:
    """The positions from offsets[c] to offsets[c + 1] for each chosen c, and whose each is.

    Given how many that makes in all, it does not wait for a GPU to count them.
    """
    ends = offsets.index_select(0, chosen + 1)
    lengths = ends - offsets.index_select(0, chosen)
    owners = torch.repeat_interleave(lengths, output_size=total)
    shifts = (ends - lengths.cumsum(0)).index_select(0, owners)
    return torch.arange(len(owners), device=offsets.device) + shifts, owners


def is_uniform(values: Tensor) -> bool:
    """Whether one row is expanded to stand for all, as for the weights of unweighted edges."""
    return values.stride(0) == 0 and values.shape[0] > 1


def pick(values: Tensor, rows: Tensor) -> Tensor:
    """values[rows], with no work if they are uniform."""
    if is_uniform(values):
        return values[0].expand(len(rows), *values.shape[1:])
    return values.index_select(0, rows)


def to_dense(features: Features) -> Tensor:
    if isinstance(features, Tensor):
        return features
    rows, columns = features.shape
    require_room(
        rows * columns,
        f"A dense table of {rows:,} nodes by {columns:,} features",
        "Choose fewer features, fewer layers or a smaller graph.",
    )
    places = (features.pattern.rows, features.pattern.columns)
    return features.values.new_zeros(features.shape).index_put_(places, features.values, True)


def to_sparse(features: Features) -> SparseMatrix:
    if isinstance(features, SparseMatrix):
        return features
    rows, columns = features.nonzero(as_tuple=True)
    shape = (features.shape[0], features.shape[1])
    return SparseMatrix.from_entries(rows, columns, features[rows, columns], shape)


def take_rows(features: Features, rows: Tensor, entry_count: int | None = None) -> Features:
    if isinstance(features, Tensor):
        return features.index_select(0, rows)
    return features.take_rows(rows, entry_count)


def append_zero_rows(features: Features, count: int) -> Features:
    if isinstance(features, Tensor):
        return functional.pad(features, (0, 0, 0, count))
    rows, columns = features.shape
    return replace(features, pattern=replace(features.pattern, shape=(rows + count, columns)))


def append_columns(features: Features, columns: Tensor) -> Features:
    if isinstance(features, Tensor):
        return torch.cat([features, columns], dim=1)
    added, (row_count, width) = to_sparse(columns), features.shape
    return SparseMatrix.from_entries(
        torch.cat([features.pattern.rows, added.pattern.rows]),
        torch.cat([features.pattern.columns, added.pattern.columns + width]),
        torch.cat([features.values, added.values]),
        (row_count, width + columns.shape[1]),
    )


def project(features: Features, linear: nn.Module) -> Tensor:
    """Apply one of torch's or PyG's linear layers, with no need to make the features dense."""
    if isinstance(features, Tensor) and not _is_narrow(features, linear):
        return linear(features)
    assert isinstance(linear.weight, Tensor)
    if isinstance(features, Tensor):
        product = (linear.weight @ features.t()).t().contiguous()
    else:
        product = features @ linear.weight.t()
    return product + linear.bias if isinstance(linear.bias, Tensor) else product


def _is_narrow(features: Tensor, linear: nn.Module) -> bool:
    """MKL is several times slower at making many short rows than at making their transpose."""
    weight = getattr(linear, "weight", None)
    is_long = features.is_cpu and features.dim() == 2 and len(features) >= _MANY_ROWS
    return is_long and weight is not None and len(weight) < _SHORT_ROW


def store_for_sparse_input(network: nn.Module, feature_count: int) -> None:
    """Hold the input layers' weights column by column, which spares `project` a copy each pass."""
    if feature_count < SPARSE_FROM_WIDTH:
        return
    for module in network.modules():
        if isinstance(module, nn.Linear | Linear) and module.weight.data.shape[1:] == (
            feature_count,
        ):
            module.weight.data = module.weight.data.t().contiguous().t()
