"""Every step of every built-in lesson says what its measurements bear out."""

import pytest

from engine.graphs.datasets import DATASETS
from engine.graphs.record import Recipe
from engine.lessons.catalogue import lessons
from engine.lessons.cover import cover
from engine.lessons.findings import measure_step
from engine.lessons.reading import read_steps
from engine.lessons.staging import has_departed, put_on
from engine.workspace.desk import Desk

BUILT_IN = [entry for entry in lessons() if entry.built_in]
STEPS = {
    f"{entry.name}-{number}": step
    for entry in BUILT_IN
    for number, step in enumerate(read_steps(entry.path), start=1)
}


@pytest.fixture(scope="module")
def runs():
    return {}


@pytest.mark.parametrize("name", STEPS)
def test_a_steps_claims_hold(name, runs, tmp_path):
    step = STEPS[name]
    findings = measure_step(step, runs)
    runs.update(findings.runs)

    assert step.claims
    assert not findings.failed_claims, findings.values
    assert len(findings.right_choices) == 1, findings.values
    assert any(len(pieces) > 1 for pieces in findings.outcome)
    assert step.chart is None or max(bar.length for bar in findings.bars(step.chart)) <= 1

    desk = Desk(tmp_path, workers=None, is_scratch=True)
    for case in step.cases:
        source, run = case.setup.source, findings.run_of(case)
        if isinstance(source, Recipe) and source.kind == "data":
            assert DATASETS[source.name].files is None, "It would need a download"
        put_on(desk, case, run)
        assert not has_departed(desk, case, run)


def test_there_are_eighteen_each_with_a_summary_and_a_picture():
    assert len(BUILT_IN) == 18
    assert all(entry.summary and "<circle" in cover(entry) for entry in BUILT_IN)
