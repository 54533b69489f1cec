"""The arithmetic after the last layer, down to the prediction, as worksheets and steps."""

from __future__ import annotations

from collections.abc import Iterator

from engine.figures.animation import Reading, Step
from engine.figures.messages.subject import Subject
from engine.figures.messages.worksheet import worksheet
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.wire import Json
from engine.tracing.ending.answer import prediction_of, scores_of
from engine.tracing.ending.chapter import Cast, Chapter
from engine.tracing.ending.readouts import Readouts
from engine.tracing.gathering import Delivery, Gathered

_MOST_TIED = 300


class Ending:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._cast = subject, Cast(subject.graph.node_count)
        self._is_of_graph = subject.predictor.task.name == "graph"

    def before_the_head(self) -> Iterator[tuple[Step, Json]]:
        """Pooling and the readout, which only a prediction for a graph has."""
        if not self._is_of_graph:
            return
        subject, computation = self._subject, self._subject.local
        calls = [stage.call for stage in computation.stages]
        copy = subject.copies[subject.copy].member if subject.copies else None
        readouts = Readouts(subject.graph, calls, computation.passes, self._cast)
        for chapter in readouts.of(computation.network, subject.row, copy):
            yield self._step(chapter), self._sheet(chapter) | {"remark": "", "channels": {}}

    def answer(self) -> Json | None:
        """None where the node's last state is an embedding, and predicts nothing by itself."""
        subject, computation = self._subject, self._subject.local
        if subject.predictor.task.name not in ("node", "graph"):
            return None
        owner, place, slot = "G", 0, self._cast.whole
        if not self._is_of_graph:
            owner, place, slot = "i", int(computation.field.anchors[0]), subject.row
        objective = subject.predictor.run.objective
        scores = scores_of(computation.network, computation.passes, place, owner)
        chapter = Chapter.of("Answer", "", slot, prediction_of(scores, objective, owner))
        named = {"remark": "the model’s prediction", "channels": {"outputs": objective.names}}
        return self._sheet(chapter) | named

    def party(self, slot: int) -> Json:
        if (group := self._cast.group(slot)) is None:
            return self._subject.party(slot)
        ids = self._subject.graph.node_ids
        return {"name": group.name, "ids": [ids[row] for row in group.rows[:_MOST_TIED].tolist()]}

    def detail(self, gathered: Gathered, delivery: Delivery) -> Json:
        return {"detail": "selected" * (delivery.slot == self._subject.row)}

    def _sheet(self, chapter: Chapter) -> Json:
        return worksheet(chapter.title, self, chapter.slot, chapter.update)

    def _step(self, chapter: Chapter) -> Step:
        output = chapter.update.output
        return Step(
            f"{chapter.title} · {chapter.caption}",
            2.0,
            NodeStyle(rows=self._cast.rows(chapter.slot), glow=0.7),
            EdgeStyle(opacity=0.6),
            readout=(Reading(output.title, output.value),),
        )
