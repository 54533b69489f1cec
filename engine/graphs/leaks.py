"""Finds columns that are the label in disguise: renamed, recoded, rescaled or one-hot."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.graphs.arrays import Bools, Floats
from engine.graphs.table import Categories, Column, Numbers, Table, Texts, Vectors

_FEWEST_ROWS = 4
"""On fewer labelled rows, columns agree by chance."""
_SAMPLE_ROWS = 200


def without_copies(table: Table, label: Column) -> Table:
    """The table with the label and its copies out of the features."""
    features = []
    for column in table.feature_columns:
        if column.name == label.name or is_copy(column, label):
            continue
        if isinstance(column, Vectors) and (copied := _copied_entries(column, label)).any():
            if copied.all():
                continue
            table = table.with_column(_entries(column, column.name, np.flatnonzero(~copied)))
            aside = f"{column.name} (copies of {label.name})"
            table = table.with_column(_entries(column, aside, np.flatnonzero(copied)))
        features.append(column.name)
    return replace(table, features=tuple(features))


def is_copy(column: Column, label: Column) -> bool:
    if isinstance(column, Vectors) or isinstance(label, Vectors):
        return False
    values, truth = _as_numbers(column), _as_numbers(label)
    if isinstance(label, Numbers) and isinstance(column, Numbers) and _rescales(values, truth):
        return True
    return _recodes(values, truth)


def _copied_entries(vectors: Vectors, label: Column) -> Bools:
    """Which of the many numbers in a row are copies of the label."""
    copied = np.zeros(len(vectors.names), dtype=bool)
    if isinstance(label, Vectors) or not label.known.any():
        return copied
    truth = _as_numbers(label)
    # A few rows rule out nearly every entry, which keeps a large bag of words quick.
    rows = np.flatnonzero(label.known)
    rows = rows[:: max(1, len(rows) // _SAMPLE_ROWS)]
    rows = rows[np.argsort(truth[rows], kind="stable")]
    sample = vectors.matrix[rows]
    varies = abs(sample[1:] - sample[:-1])[np.diff(truth[rows]) == 0].sum(axis=0)
    _, class_sizes = np.unique(truth[label.known], return_counts=True)
    filled = np.bincount(vectors.matrix.indices, minlength=len(copied))
    suspects = np.flatnonzero((varies == 0) & (filled >= class_sizes.min()))
    by_entry = vectors.matrix[:, suspects].tocsc()
    for number, place in enumerate(suspects):
        entry = Numbers("", by_entry[:, [number]].toarray().ravel().astype(float))
        copied[place] = is_copy(entry, label)
    return copied


def _entries(vectors: Vectors, name: str, kept: Iterable[int]) -> Vectors:
    places = list(kept)
    names = tuple(vectors.names[place] for place in places)
    return replace(vectors, name=name, matrix=vectors.matrix[:, places], names=names)


def _as_numbers(column: Numbers | Categories | Texts) -> Floats:
    if isinstance(column, Numbers):
        return column.values
    if isinstance(column, Texts):
        column = Categories.from_texts(column.name, column.texts)
    return np.where(column.known, column.codes, np.nan)


def _rescales(values: Floats, truth: Floats) -> bool:
    """Whether one quantity is the other in different units, or on a logarithmic scale."""
    both = ~np.isnan(values) & ~np.isnan(truth)
    values, truth = values[both], truth[both]
    if len(values) < _FEWEST_ROWS or np.ptp(values) == 0 or np.ptp(truth) == 0:
        return False
    steps = np.diff(values[np.lexsort((values, truth))])
    same_order = len(np.unique(values)) > 10 and ((steps >= 0).all() or (steps <= 0).all())
    with np.errstate(all="ignore"):
        return bool(same_order or abs(np.corrcoef(values, truth)[0, 1]) > 0.99999)


def _recodes(values: Floats, truth: Floats) -> bool:
    """Whether the values name the same classes, or single one of them out."""
    labelled = ~np.isnan(truth)
    both = labelled & ~np.isnan(values)
    if both.sum() < _FEWEST_ROWS:
        return False
    classes, first, class_of_row = np.unique(truth[both], return_index=True, return_inverse=True)
    value_of_class = values[both][first]
    if len(classes) == both.sum() or (values[both] != value_of_class[class_of_row]).any():
        return False
    _, classes_per_value = np.unique(value_of_class, return_counts=True)
    if len(classes) == 1:
        # A one-hot column that is blank in place of 0.
        return bool((both == (truth == classes[0])).all() and both.sum() < labelled.sum())
    one_hot = len(classes_per_value) == 2 and classes_per_value.min() == 1
    return bool(one_hot or len(classes_per_value) == len(classes))
