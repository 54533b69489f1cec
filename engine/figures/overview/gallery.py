"""Which graphs of a collection a gallery offers, and what it says under each."""

from dataclasses import dataclass

import numpy as np

from engine.figures.overview.facts import cell_text
from engine.figures.predictions import Predictions, say_prediction
from engine.graphs.arrays import Bools, Ints
from engine.graphs.record import Members, Part
from engine.graphs.table import Categories, Numbers

ALL = "All graphs"


@dataclass(frozen=True)
class Card:
    id: str
    truth: str
    prediction: str
    is_wrong: bool


@dataclass(frozen=True, eq=False)
class Gallery:
    members: Members
    predictions: Predictions | None = None
    """A row for each graph."""

    def shelves(self) -> dict[str, Ints]:
        """The rows under each heading that has any."""
        rows, label = np.arange(len(self.members.ids)), self.members.table.label_column
        shelves = {ALL: rows, "Wrong predictions": rows[self._wrong()]}
        if self.predictions is not None and self.predictions.split is not None:
            shelves["Test graphs"] = rows[self.predictions.split == Part.TEST]
        if isinstance(label, Categories):
            for code, name in enumerate(label.categories):
                shelves[f"Class: {name}"] = rows[label.codes == code]
        return {title: chosen for title, chosen in shelves.items() if len(chosen)}

    def cards(self, rows: Ints) -> list[Card]:
        wrong = self._wrong()
        return [
            Card(self.members.ids[row], self._truth(row), self._predicted(row), bool(wrong[row]))
            for row in rows.tolist()
        ]

    def _truth(self, row: int) -> str:
        label = self.members.table.label_column
        if isinstance(label, Numbers) and label.known[row]:
            return f"{label.values[row]:.3g}"
        return "" if label is None else cell_text(label, row)

    def _predicted(self, row: int) -> str:
        if self.predictions is None:
            return ""
        objective, values = self.predictions.objective, self.predictions.values[row]
        if objective.kind == "regression":
            return f"{values[0]:.3g}"
        return say_prediction(objective, values)

    def _wrong(self) -> Bools:
        """Classes are compared by name, since the label may have changed since training."""
        label, predictions = self.members.table.label_column, self.predictions
        classifies = predictions is not None and predictions.objective.kind == "classes"
        if predictions is None or not classifies or not isinstance(label, Categories):
            return np.zeros(len(self.members.ids), dtype=bool)
        predicted = np.array(predictions.objective.names)[predictions.values.argmax(axis=1)]
        return label.known & (predicted != np.array(label.texts))
