"""Divides a task's items into training, validation and test parts."""

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Bools, Ints
from engine.graphs.record import Graph, Part
from engine.graphs.scaffolds import scaffold_groups
from engine.graphs.table import Categories, Column
from engine.training.options import DataOptions

_FEWEST_GRAPHS_TO_HOLD_OUT = 5


def split_items(
    label: Column, published: Ints | None, options: DataOptions, groups: Ints | None = None
) -> Ints:
    """A `Part` for each item. A group stays together, and items with no label are left unused."""
    if published is not None and options.split == "auto" and not options.folds:
        parts = np.where(label.known, published, Part.UNUSED)
        if (parts == Part.TRAIN).any():
            return parts.astype(np.int8)
    if groups is None:
        groups = np.arange(len(label))
    is_stratified = options.split == "stratified"
    classes = label.codes if is_stratified and isinstance(label, Categories) else None
    parts = deal(groups, label.known, options, classes=classes)
    if isinstance(label, Categories) and not options.folds:
        _train_on_every_class(parts, groups, label.codes)
    return parts


def split_nodes(graph: Graph, label: Column, options: DataOptions) -> Ints:
    if graph.members is None:
        return split_items(label, graph.split, options)
    return split_within_members(graph, label, graph.members.of_node, options)


def split_within_members(
    graph: Graph, label: Column, owners: Ints, options: DataOptions, groups: Ints | None = None
) -> Ints:
    """Split items that lie in these members, holding out whole graphs if there are enough."""
    published = None if graph.split is None else graph.split[owners]
    if len(np.unique(owners[label.known])) >= max(_FEWEST_GRAPHS_TO_HOLD_OUT, options.folds):
        groups = owners
    if options.split == "scaffold":
        groups = scaffold_groups(graph)[owners]
    return split_items(label, published, options, groups)


def deal(
    groups: Ints,
    usable: Bools,
    options: DataOptions,
    fewest_to_validate: int = 3,
    classes: Ints | None = None,
) -> Ints:
    """Deal shuffled groups out: test first, then validation, and the rest to training.

    Unless given `classes` to spread evenly, it never looks at a label's value, so that a test
    label cannot reach the weights this way. A group counts as of its first item's class.
    Too few validation items would pick an epoch by luck, so they are spent on training.
    """
    _, firsts, group_of_item, sizes = np.unique(
        groups[usable], return_index=True, return_inverse=True, return_counts=True
    )
    order: Ints = np.random.default_rng(options.split_seed).permutation(len(sizes))
    strata = np.zeros_like(order) if classes is None else classes[usable][firsts]
    order = _interleaved(order, strata)
    if options.folds:
        tested, order = _cut_fold(order, sizes, strata, options)
    if options.split == "scaffold":
        order = order[np.argsort(sizes[order], kind="stable")]
    if not options.folds:
        if options.test_share + options.validation_share >= 1:
            raise UserError("The validation and test shares leave nothing to train on. Lower one.")
        tested, order = _cut(order, sizes, int(sizes.sum() * options.test_share))
    validated, _ = _cut(order, sizes, int(sizes.sum() * options.validation_share))
    part_of_group = np.full(len(sizes), Part.TRAIN)
    part_of_group[tested] = Part.TEST
    if sizes[validated].sum() >= fewest_to_validate:
        part_of_group[validated] = Part.VALIDATION
    parts = np.full(len(groups), Part.UNUSED, dtype=np.int8)
    parts[usable] = part_of_group[group_of_item]
    return parts


def rows_in(split: Ints, part: Part) -> Ints:
    return np.flatnonzero(split == part)


def watched(rows: Ints, most: int = 2000) -> Ints:
    """These rows, or a fixed random sample of them if they are too many."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def pair_codes(ends: Ints, node_count: int) -> Ints:
    """One number for all edges between the same two nodes, whichever way they point."""
    return ends.min(axis=0) * node_count + ends.max(axis=0)


def _interleaved(order: Ints, strata: Ints) -> Ints:
    """So that every stretch holds each stratum in about its share. Each keeps its own order."""
    by_stratum = order[np.argsort(strata[order], kind="stable")]
    own, counts = strata[by_stratum], np.bincount(strata)
    places = np.arange(len(order)) - (np.cumsum(counts) - counts)[own]
    return by_stratum[np.argsort((places + 0.5) / counts[own], kind="stable")]


def _cut(order: Ints, sizes: Ints, items: int) -> tuple[Ints, Ints]:
    """The first groups, as many as hold up to this many items, and the rest: at least one."""
    count = int(np.searchsorted(np.cumsum(sizes[order]), items, side="right"))
    count = min(max(count, int(items > 0)), len(order) - 1)
    return order[:count], order[count:]


def _cut_fold(order: Ints, sizes: Ints, strata: Ints, options: DataOptions) -> tuple[Ints, Ints]:
    if not 2 <= options.folds <= len(order):
        raise UserError(
            f"There must be at least 2 folds, and this data can fill at most {len(order):,}. "
            "Choose such a number, or 0 for no cross-validation."
        )
    if options.fold > options.folds:
        raise UserError(f"The test fold must be from 1 to {options.folds}, not {options.fold}.")
    # Dealt like cards, in order of size, so that the folds come out about as large.
    by_size = order[np.lexsort((sizes[order], strata[order]))]
    tested = by_size[options.fold - 1 :: options.folds]
    rest = order[~np.isin(order, tested)]
    return tested, np.roll(rest, len(rest) * options.fold // options.folds)


def _train_on_every_class(parts: Ints, groups: Ints, codes: Ints) -> None:
    """Move one example into training for each class that has none there."""
    for part in (Part.VALIDATION, Part.TEST):
        unseen = np.flatnonzero((parts == part) & ~np.isin(codes, codes[parts == Part.TRAIN]))
        _, first = np.unique(codes[unseen], return_index=True)
        parts[np.isin(groups, groups[unseen[first]]) & (parts == part)] = Part.TRAIN
