"""A lecturer's own lesson: how it is found and read, and what a mistake in it gets."""

import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.errors import UserError
from engine.lessons.catalogue import lessons, own_folder
from engine.lessons.expressions import Expression
from engine.lessons.findings import measure_step
from engine.lessons.measures import MEASURES
from engine.lessons.reading import read_steps

MANUAL = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```text\n(.*?)```", MANUAL, re.DOTALL)[1]
OPENING = "# Mine\n## One\nshow: edges=a-b,b-c\nmeasure: n = nodes\n"


def test_the_manuals_example_works(steps_of):
    (step,) = steps_of(EXAMPLE)
    findings = measure_step(step)
    # By a breadth-first search from member 16.
    assert "".join(findings.outcome[0]) == "It hears 6 of the 34 members. A third layer adds 12."
    assert [one.text for one in findings.right_choices] == ["Under half"]
    assert [(bar.label, bar.length) for bar in findings.bars(step.chart)] == [
        ("2 layers", 1 / 3),
        ("3 layers", 1),
    ]


def test_the_manual_lists_every_measure_and_lesson():
    names = [one.usage for one in MEASURES] + [one.name for one in lessons() if one.built_in]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("gues: What?", "Did you mean 'guess:'"),
        ("show: data=karate", "already has a 'show:'"),
        ("Some words", "Begin this line with"),
        ("guess: What?", "two or more 'choice:'"),
        ("choice: Yes", "ANSWER | WHEN"),
        ("claim: n", "compares nothing"),
        ("claim: m > 1", "nothing called 'm'"),
        ("claim: n > len(n)", "not understood"),
        ("claim: n ** 99 > 1", "not understood"),
        ("claim: n > None", "not understood"),
        ("see: {n.real}", "not understood"),
        ("say: There are {n}.", "only 'see:' quotes"),
        ("measure: n = edges", "is taken"),
        ("measure: m = nodez", "no measure 'nodez'"),
        ("measure: m = walks a b", "walks START END STEPS"),
        ("measure: m = walks a b 9999", "from 0 to 200"),
        ("measure: m = nodes | Other", "no case 'Other'"),
        ("measure: m = degree z", "z"),
        ("measure: m = accuracy", "needs a model"),
        ("measure: m = top-in-motif 3", "needs a model"),
        ("case: A | model=gcm", "no model 'gcm'"),
        ("case: A | node=z", "z"),
        ("case: A | colour=red", "'colour', which means nothing"),
        ("case: A | page=train&show.view=Scores", "'show.view' in train. Choose one of: show.tab."),
        ("case: A | copy=abc", "Export the graph"),
        ("graph: absent.csv", "no file"),
        ("graph: ../outside.csv", "in the lesson's folder"),
        ("reveal: Other", "no case 'Other'"),
        ("experiment: magic", "Choose one of these experiments"),
        ("chart: Sizes | n, m", "measured names"),
    ],
)
def test_a_mistake_is_reported_with_its_line(steps_of, line, said):
    with pytest.raises(UserError, match=rf"^mine\.txt, line 5: .*{re.escape(said)}"):
        measure_step(steps_of(OPENING + line)[0])


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(EXAMPLE)), st.integers(0, 9), st.text('{}|&=:#"%\n (1a\0', max_size=4))
def test_a_slip_anywhere_is_read_or_refused_in_words(steps_of, place, dropped, typed):
    with suppress(UserError):
        assert all(
            one.cases for one in steps_of(EXAMPLE[:place] + typed + EXAMPLE[place + dropped :])
        )


def test_a_pasted_link_and_a_file_beside_the_lesson(steps_of, tmp_path):
    (tmp_path / "star.csv").write_text("source,target\nhub,a\nhub,b\nhub,c\nhub,d\n")
    (step,) = steps_of(
        "## One\ngraph: star.csv\nshow: https://example.org/class/spectrum?show.view=Matrix\n"
        "case: Star |\ncase: Line | transform=line-graph\n"
        "measure: few = edges\nmeasure: many = edges | Line\nclaim: few > many\n"
    )
    findings = measure_step(step)
    assert (step.cases[1].setup.page, step.cases[1].setup.views) == ("spectrum", {"view": "Matrix"})
    assert findings.values == {"few": 4, "many": 6}
    assert findings.failed_claims == step.claims


def test_a_control_is_one_of_any_cases_page_or_of_the_experiment(steps_of):
    step = "## One\nshow: page=spectrum&edges=a-b&show.view=Cuts\ncase: A |\ncase: B | page=graph\n"
    assert steps_of(step)
    for mistaken in (step.replace("view", "veiw"), step + "experiment: colours"):
        with pytest.raises(UserError, match=r"line 2: There is no control 'show\.v"):
            steps_of(mistaken)


def test_own_lessons_follow_the_built_in_ones_or_replace_them(tmp_path, monkeypatch):
    monkeypatch.setenv("HOPSCOPE_HOME", str(tmp_path))
    own_folder().mkdir()
    (own_folder() / "1-Week.txt").write_bytes(
        f"# Café\n{OPENING}".replace("\n", "\r\n").encode("utf-16")
    )
    (own_folder() / "depth.txt").write_text(OPENING)
    (own_folder() / "empty.txt").touch()
    found = {entry.name: entry for entry in lessons()}
    assert list(found)[18:] == ["week", "empty"]
    assert (found["week"].title, found["depth"].title) == ("Café", "Mine")
    assert len(read_steps(found["week"].path)) == 1
    with pytest.raises(UserError, match=r"empty\.txt"):
        read_steps(found["empty"].path)


@given(st.integers(-9, 9), st.integers(-9, 9), st.integers(1, 9))
def test_sums_and_conditions_mean_what_they_say(a, b, c):
    known = {"a": float(a), "b": float(b), "c": float(c)}
    assert Expression("-a + b * (c - 50%) / c").value(known) == pytest.approx(
        -a + b * (c - 0.5) / c
    )
    assert Expression("a < b <= c or a = b and c != 1").value(known) == (
        a < b <= c or (a == b and c != 1)
    )
