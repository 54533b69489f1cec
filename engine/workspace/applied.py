"""One graph and one run taken together, with what follows from them worked out once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from engine.graphs.arrays import Floats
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
    def is_edited(self) -> bool:
        return not same_content(self.graph, self.run.graph)

    @cached_property
    def predictor(self) -> Predictor:
        # An unedited run is shown from its stored predictions, before torch has been imported.
        from engine.training.predictor import Predictor

        return Predictor(self.run, self.graph)

    @cached_property
    def predictions(self) -> Floats:
        """One row for each item of the graph. A UserError says why the model no longer fits it."""
        return self.predictor.predict_all() if self.is_edited else self.run.predictions
