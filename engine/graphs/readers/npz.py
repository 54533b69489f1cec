"""NumPy archives: SciPy's sparse matrix, the adj_/attr_ layout, or edge_index with x and y."""

from __future__ import annotations

import io
import math
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from engine.errors import UserError
from engine.graphs import limits, roles
from engine.graphs.readers import headings
from engine.graphs.readers.draft import Draft, texts
from engine.graphs.readers.matrix import matrix_draft
from engine.graphs.readers.reading import Account, quoted
from engine.graphs.readers.upload import Upload
from engine.graphs.table import MISSING, Categories, Column, Numbers, Vectors

_ADJACENCY = ("adj", "A", "adjacency", "adj_matrix", "arr_0")
_FEATURES = ("attr", "x", "X", "features", "node_features", "node_feat", "attr_matrix")
_LABELS = ("labels", "y", "node_labels", "label", "node_label", "target")
_ERRORS = (ValueError, TypeError, KeyError, IndexError, OverflowError, SyntaxError, TokenError)


class _Arrays:
    """The archive's arrays, and which of them have not been asked for."""

    def __init__(self, arrays: Mapping[str, Any]) -> None:
        self.unused = dict(arrays)

    def take(self, *names: str) -> Any:
        return next((self.unused.pop(name) for name in names if name in self.unused), None)

    def matrix(self, file: str, *names: str) -> sparse.coo_array | None:
        """A dense array, or a sparse one stored in parts."""
        for name in names:
            for prefix in (f"{name}_", f"{name}.") if name else ("",):
                if prefix + "shape" in self.unused:
                    return self._sparse(file, prefix)
            if name in self.unused:
                dense = self.take(name).astype(float)
                return sparse.coo_array(dense[:, None] if dense.ndim == 1 else dense)
        return None

    def _sparse(self, file: str, prefix: str) -> sparse.coo_array:
        height, width = self.take(prefix + "shape").tolist()
        limits.check_counts(file, nodes=max(height, width))
        data, layout = self.unused.pop(prefix + "data").astype(float), self.take(prefix + "format")
        self.take("_is_array")
        if prefix + "row" in self.unused:
            places = (self.take(prefix + "row"), self.take(prefix + "col"))
            return sparse.coo_array((data, places), (height, width))
        by_column = layout is not None and layout.astype(str).item() == "csc"
        parts = (data, self.unused.pop(prefix + "indices"), self.unused.pop(prefix + "indptr"))
        matrix = (sparse.csc_array if by_column else sparse.csr_array)(parts, (height, width))
        matrix.check_format(full_check=True)
        return matrix.tocoo()


def read_npz(file: Upload, account: Account) -> Draft:
    with file.archive() as archive, file.parsing("a NumPy archive", *_ERRORS):
        loaded = {
            name.removesuffix(".npy"): _load(archive, name, file) for name in archive.namelist()
        }
        if pickled := [name for name in loaded if loaded[name] is None]:
            account.report.note(f"Not read, as pickled objects can run code: {quoted(pickled)}.")
        arrays = _Arrays({name: array for name, array in loaded.items() if array is not None})
        draft = _draft(arrays, file, bool(pickled))
    if arrays.unused:
        account.report.note(f"These arrays were not used: {quoted(list(arrays.unused))}.")
    return draft


def _load(archive: zipfile.ZipFile, name: str, file: Upload) -> Any:
    """The array, or None if it is pickled. Its declared size is checked first."""
    stream = io.BytesIO(archive.read(name))
    read_header = (
        npy.read_array_header_1_0 if npy.read_magic(stream)[0] == 1 else npy.read_array_header_2_0
    )
    shape, _, kind = read_header(stream)
    limits.check_bytes(file.name, math.prod(shape) * max(1, kind.itemsize), unpacked=True)
    stream.seek(0)
    return None if kind.hasobject else npy.read_array(stream, allow_pickle=False)


def _draft(arrays: _Arrays, file: Upload, has_pickles: bool) -> Draft:
    features, labels = arrays.matrix(file.name, *_FEATURES), arrays.take(*_LABELS)
    pairs = arrays.take("edge_index", "edges")
    if pairs is not None:
        known = [part.shape[0] for part in (features, labels) if part is not None]
        matrix = _from_pairs(
            pairs, arrays.take("edge_weight", "weights"), max(known, default=0), file
        )
    elif (matrix := arrays.matrix(file.name, "", *_ADJACENCY)) is None:
        why = " Pickled objects are never opened: save plain arrays." if has_pickles else ""
        raise UserError(
            f"'{file.name}' holds no array named edge_index or adj, and no sparse matrix.{why}"
        )
    count = matrix.shape[0]
    limits.check_counts(file.name, nodes=count)
    if matrix.shape != (count, count):
        raise UserError(
            f"The matrix in '{file.name}' is not square, as an adjacency matrix must be."
        )
    names = arrays.take("node_names", "node_ids")
    ids = (
        headings.distinct(_words(names))
        if names is not None
        else [str(row) for row in range(count)]
    )
    columns: list[Column] = []
    if features is not None:
        columns.append(_features(features, arrays.take("attr_names", "feature_names")))
    if labels is not None:
        columns.append(_label(labels, arrays.take("class_names")))
    if {len(ids), *map(len, columns)} != {count} or "" in ids:
        raise ValueError("its arrays disagree about the nodes")
    draft = matrix_draft(file.stem, file.name, matrix, texts(ids))
    assert draft.nodes is not None
    draft = replace(draft, nodes=replace(draft.nodes, columns=tuple(columns)))
    return draft if pairs is None else replace(draft, one_way_hint="")


def _from_pairs(pairs: Any, weights: Any, count: int, file: Upload) -> sparse.coo_array:
    if pairs.ndim != 2 or 2 not in pairs.shape or (pairs != pairs.astype(np.int64)).any():
        raise ValueError("the edges must be pairs of whole numbers")
    ends = (pairs if pairs.shape[0] == 2 else pairs.T).astype(np.int64)
    count = max(count, int(ends.max(initial=-1)) + 1)
    limits.check_counts(file.name, nodes=count, edges=ends.shape[1])
    values = np.ones(ends.shape[1]) if weights is None else weights.astype(float).ravel()
    return sparse.coo_array((values, tuple(ends)), (count, count))


def _words(array: Any) -> list[str]:
    return texts(array.astype(str).ravel().tolist()).str.strip().tolist()


def _features(matrix: sparse.coo_array, names: Any) -> Vectors:
    titles = (
        [f"feature {place}" for place in range(matrix.shape[1])] if names is None else _words(names)
    )
    if len(titles) != matrix.shape[1] or not np.isfinite(matrix.data).all():
        raise ValueError("the features must be finite numbers, with one name for each")
    return Vectors("features", sparse.csr_array(matrix, dtype=np.float32), tuple(titles))


def _label(labels: Any, names: Any) -> Column:
    if labels.ndim == 2 and labels.shape[1] > 1:
        if (labels.sum(axis=1) > 1).any():
            titles = tuple(map(str, range(labels.shape[1])) if names is None else _words(names))
            return Vectors("labels", sparse.csr_array(labels.astype(np.float32)), titles)
        labels = np.where(labels.any(axis=1), labels.argmax(axis=1), MISSING)
    if labels.dtype.kind in "SU":
        return Categories.from_texts("class", _words(labels))
    values = labels.astype(float).ravel()
    values[np.isinf(values)] = np.nan
    if (np.nan_to_num(values) % 1 != 0).any():
        return Numbers("target", values)
    if np.nanmin(values, initial=0) == MISSING and (values == 0).any():
        values[values == MISSING] = np.nan  # The usual mark for no label.
    if names is None:
        return roles.number_classes("class", values)
    codes = np.nan_to_num(values, nan=MISSING).astype(np.int64)
    if codes.min(initial=0) < MISSING or codes.max(initial=0) >= names.size:
        raise ValueError("a class has no name")
    return Categories("class", codes, tuple(_words(names)))
