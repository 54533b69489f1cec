"""One node's story: its receptive field, each layer's update, and what makes the answer."""

from __future__ import annotations

from engine.figures.animation import Animation, Step
from engine.figures.messages.ending import Ending
from engine.figures.messages.field import Field, reach_note
from engine.figures.messages.story import Story
from engine.figures.messages.subject import Subject
from engine.figures.messages.view import View
from engine.figures.messages.worksheet import layer_sheet
from engine.figures.wire import Json

_MOST_LIT_AS_GLOBAL = 300


def one_node(subject: Subject) -> View:
    computation, field = subject.local, Field(subject)
    steps = field.steps()
    cues: list[Json] = [{"sheet": 0, "phase": "field"} for _ in steps]
    sheets: list[Json] = []
    for stage, rounds in subject.shown_visits.items():
        slot = rounds[0].slot
        update = stage.update_of(slot)
        for beat in Story(subject, stage, rounds, update).beats():
            steps.append(beat.step)
            cues.append({"sheet": len(sheets), "phase": beat.phase, "gathering": beat.gathering})
        sheets.append(layer_sheet(computation, stage, slot, update))
    if subject.shows_last_layer:
        ending = Ending(subject)
        for step, sheet in ending.before_the_head():
            steps.append(step)
            cues.append({"sheet": len(sheets), "phase": "aggregate"})
            sheets.append(sheet)
        sheets += filter(None, [ending.answer()])
        steps.append(Step(subject.verdict, 1.2, *field.at_rest()))
        cues.append({"sheet": len(sheets) - 1, "phase": "result"})
    everyone = subject.graph.node_ids[:_MOST_LIT_AS_GLOBAL]
    panel = {"kind": "node", "sheets": sheets, "cues": cues, "everyone": everyone}
    return View(
        Animation(tuple(steps), backdrop=0.4 if subject.graph.molecular else 0.2),
        panel,
        field.focus,
        reach_note(subject),
    )
