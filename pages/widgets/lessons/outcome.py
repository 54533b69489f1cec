"""What happened. The text is shown only while it is true of what is on the screen."""

import streamlit as st

from engine.lessons.findings import Findings
from engine.lessons.staging import has_departed
from engine.workspace.desk import Desk
from pages.widgets.lessons import prose
from pages.widgets.lessons.sitting import Sitting, steps_seen


def show_outcome(sitting: Sitting, findings: Findings, desk: Desk) -> None:
    step = sitting.step
    if has_departed(desk, sitting.case, sitting.run):
        notice = (
            "You have changed the graph or the model, so the lesson’s findings may no longer "
            "hold. What the app shows is of your version."
        )
        prose.paragraphs([notice], "task")
        st.button("Put the step back", on_click=sitting.put_back, icon=":material/undo:")
        return
    if step.question:
        prose.paragraphs([step.question], "question")
    _mark_guess(sitting, findings)
    if findings.failed_claims:
        _bare_numbers(findings)
    elif step.outcome:
        prose.with_values(findings.outcome)
    if step.chart is not None:
        prose.bar_chart(step.chart.title, findings.bars(step.chart))


def _mark_guess(sitting: Sitting, findings: Findings) -> None:
    guess, right = sitting.guess, findings.right_choices
    steps_seen(sitting.entry).setdefault(sitting.index, None if guess is None else guess in right)
    rows = [("right", "✓ Your guess" if one == guess else "Answer", one.text) for one in right]
    if guess is not None and guess not in right:
        rows.insert(0, ("wrong", "✗ Your guess", guess.text))
    prose.answers(rows)


def _bare_numbers(findings: Findings) -> None:
    expected = "; ".join(claim.text for claim in findings.failed_claims)
    notice = f"This did not come out as the lesson expects ({expected}). Here is what was measured."
    prose.paragraphs([notice], "task")
    prose.with_values([f"{name}: ", findings.say(name)] for name in findings.values)
