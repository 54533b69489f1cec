"""One graph and one run taken together, with what follows from them worked out once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from engine.errors import UserError
from engine.graphs.arrays import Floats
from engine.graphs.derived import Identity
from engine.graphs.lineage import changed_ids
from engine.graphs.record import Graph
from engine.training.run import Run
from engine.workspace.archive import same_content

if TYPE_CHECKING:
    from engine.training.predictor import Predictor


@dataclass(frozen=True, eq=False)
class AppliedRun:
    """A run's frozen weights on the current graph, which may have been edited since."""

    run: Run
    graph: Graph

    @cached_property
    def new_ids(self) -> dict[str, str]:
        """What the run's nodes are called now, where that has changed."""
        return changed_ids(self.run.graph, self.graph)

    @cached_property
    def is_edited(self) -> bool:
        return not same_content(self.graph, self.run.graph) or bool(self.new_ids)

    @cached_property
    def misfit(self) -> str | None:
        """Why the model has nothing to say of this graph, if it has not."""
        before, now, task = self.run.graph, self.graph, self.run.settings.task
        learned, label = before.label_of(task), now.label_of(task)
        if learned is not None and label is not None and learned.name != label.name:
            return f"It learned '{learned.name}', and the label is now '{label.name}'."
        if (column := self.run.encoding.missing_node_column(now)) is not None:
            return f"It reads the node column '{column}', which is gone."
        if self.is_edited and isinstance(self.run.encoding.derived, Identity):
            marked = (self.new_ids.get(one, one) for one in before.node_ids)
            if not any(map(now.has_node, marked)):
                return "It learned a marker for each node, and none of those nodes is here."
        return None

    @cached_property
    def predictor(self) -> Predictor:
        # An unedited run is shown from its stored predictions, before torch has been imported.
        from engine.training.predictor import Predictor

        if self.misfit:
            raise UserError(f"{self.misfit} Train it again, or undo the change.")
        return Predictor(self.run, self.graph)

    @cached_property
    def predictions(self) -> Floats:
        """One row for each item of the graph. A UserError says why the model no longer fits it."""
        return self.predictor.predict_all() if self.is_edited else self.run.predictions
