"""Divides a task's items into training, validation and test parts."""

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Ints
from engine.graphs.record import Part
from engine.graphs.table import Categories, Column
from engine.training.options import TrainingOptions


def split_items(label: Column, published: Ints | None, options: TrainingOptions) -> Ints:
    """A `Part` for each item. Items with no label are left unused."""
    if published is not None and options.split == "auto" and not options.folds:
        parts = np.where(label.known, published, Part.UNUSED)
        if (parts == Part.TRAIN).any():
            return parts.astype(np.int8)
    labelled = np.random.default_rng(options.split_seed).permutation(np.flatnonzero(label.known))
    parts = deal(labelled, len(label), options)
    if isinstance(label, Categories) and not options.folds:
        _train_on_every_class(parts, labelled, label.codes)
    return parts


def deal(order: Ints, item_count: int, options: TrainingOptions) -> Ints:
    """Deal items out in this order: test first, then validation, and the rest to training.

    It never looks at a label's value, so that a test label cannot reach the weights this way.
    """
    if options.test_share + options.validation_share >= 1:
        raise UserError("The validation and test shares leave nothing to train on. Lower one.")
    tested = int(len(order) * options.test_share)
    if options.folds:
        folds = np.array_split(order, options.folds)
        tested = len(folds[options.fold - 1])
        order = np.concatenate(folds[options.fold - 1 :] + folds[: options.fold - 1])
    held_out = tested + int(len(order) * options.validation_share)
    parts = np.full(item_count, Part.UNUSED, dtype=np.int8)
    parts[order[:tested]] = Part.TEST
    parts[order[tested:held_out]] = Part.VALIDATION
    parts[order[held_out:]] = Part.TRAIN
    return parts


def rows_in(split: Ints, part: Part) -> Ints:
    return np.flatnonzero(split == part)


def _train_on_every_class(parts: Ints, order: Ints, codes: Ints) -> None:
    """Move one example into training for each class that has none there."""
    nearest_first = order[::-1]
    _, first = np.unique(codes[nearest_first], return_index=True)
    parts[nearest_first[first]] = Part.TRAIN
