from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.graphs.molecules import molecule_collection, parse_smiles
from engine.graphs.record import Part
from engine.graphs.table import Categories, Numbers, Table
from engine.training.options import DataOptions
from engine.training.splits import deal, split_items
from tests.samples import quick_run, random_collection
from tests.training.graphs import blocks


@given(st.integers(10, 200), st.integers(2, 10), st.integers(0, 99))
def test_folds_test_each_item_once_and_validate_on_others(count, folds, seed):
    label = Categories("y", np.arange(count) % 3, ("a", "b", "c"))
    published = np.full(count, Part.TRAIN)
    options = DataOptions(folds=folds, split_seed=seed, validation_share=0.3)
    splits = np.array(
        [split_items(label, published, replace(options, fold=k + 1)) for k in range(folds)]
    )
    assert ((splits == Part.TEST).sum(axis=0) == 1).all()
    assert np.ptp((splits == Part.TEST).sum(axis=1)) <= 1
    assert ((splits == Part.VALIDATION).sum(axis=1) == int(0.3 * count)).all()
    assert (splits == Part.TRAIN).any(axis=1).all()


@given(st.lists(st.integers(10, 60), min_size=2, max_size=4), st.integers(0, 99))
def test_a_stratified_split_gives_each_part_and_fold_its_share_of_each_class(counts, seed):
    codes = np.repeat(np.arange(len(counts)), counts)
    label = Categories("y", codes, tuple("abcd"))
    for fold in range(6):
        options = DataOptions(
            split="stratified", split_seed=seed, folds=5 if fold else 0, fold=max(fold, 1)
        )
        parts = split_items(label, None, options)
        for part, slack in ((Part.TEST, 1 if fold else 1.5), (Part.VALIDATION, 2.5)):
            found = np.bincount(codes[parts == part], minlength=len(counts))
            assert np.abs(found - np.array(counts) / 5).max() < slack


def test_only_classes_can_be_stratified():
    with pytest.raises(UserError, match="label of classes"):
        quick_run(blocks(), "gae", split="stratified")


@given(
    st.lists(st.integers(0, 12), min_size=1, max_size=80), st.sampled_from(["random", "scaffold"])
)
def test_groups_stay_whole_and_something_is_left_to_train_on(groups, kind):
    parts = deal(np.array(groups), np.ones(len(groups), bool), DataOptions(split=kind))
    assert len(set(zip(groups, parts, strict=True))) == len(set(groups))
    assert (parts == Part.TRAIN).any()


def test_a_published_split_is_kept_unless_another_is_asked_for():
    label = Numbers("y", np.array([np.nan, *range(19)]))
    published = np.repeat([Part.TRAIN, Part.TEST], 10)
    assert split_items(label, published, DataOptions()).tolist() == [0, *published[1:]]
    drawn = split_items(label, published, DataOptions(split="random"))
    assert np.bincount(drawn).tolist() == [1, 13, 3, 3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"folds": 1}, "at least 2 folds"),
        ({"folds": 31}, "at most 30"),
        ({"folds": 5, "fold": 6}, "from 1 to 5"),
        ({"test_share": 0.9}, "nothing to train on"),
        ({"split": "scaffold"}, "molecules"),
        ({"inductive": True}, "does not apply"),
        ({"sampler": "fan-out"}, "does not apply"),
    ],
)
def test_an_impossible_split_names_its_cause(options, cause):
    with pytest.raises(UserError, match=cause):
        quick_run(random_collection(), "gin", **options)


def test_a_scaffold_split_tests_on_the_rare_scaffolds():
    rings = ["c1ccccc1"] * 10 + ["C1CCCCC1"] * 6 + ["C1CC1", "C1CCC1"] * 2
    texts = ["C" * row + ring for row, ring in enumerate(rings)]
    table = Table((Numbers("y", np.arange(20.0)),), label="y")
    graph = molecule_collection("m", [parse_smiles(text) for text in texts], texts, table)
    run = quick_run(graph, "gcn", split="scaffold", test_share=0.2, validation_share=0.3)
    assert run.split.tolist() == [Part.TRAIN] * 10 + [Part.VALIDATION] * 6 + [Part.TEST] * 4
