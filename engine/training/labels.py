"""What a label column asks of a model."""

import numpy as np

from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Part
from engine.graphs.table import Categories, Column, Numbers, Table, Texts, Vectors
from engine.training import metrics
from engine.training.run import Baseline, Objective, Scores
from engine.training.splits import rows_in


def label_refusal(label: Column | None, table: Table, items: str) -> str | None:
    """Why a model cannot learn from this label of this table, if it cannot."""
    if label is None:
        columns = ", ".join(f"'{name}'" for name in table.names)
        remedy = f"Choose a label column from {columns}" if columns else "Add a label column"
        return (
            f"The {items} have no label to learn. {remedy}, or paint classes in the editor. "
            "The link and cluster tasks need no label."
        )
    if isinstance(label, Texts):
        return f"The label '{label.name}' is free text. Choose a column of classes or numbers."
    if not label.known.any():
        return f"The label '{label.name}' is empty for all {items}. Label at least two."
    if isinstance(label, Categories) and len(present := np.unique(label.codes[label.known])) < 2:
        return (
            f"The label '{label.name}' has one class only, '{label.categories[present[0]]}'. "
            "A classifier needs at least two: choose another column, or label another class."
        )
    if isinstance(label, Numbers) and np.ptp(label.values[label.known]) == 0:
        return f"The label '{label.name}' has one value only, so there is nothing to learn."
    return None


class Truth:
    """A label and its split, against which predictions are scored."""

    def __init__(self, label: Column, split: Ints) -> None:
        self.label, self.split = label, split
        self.values = true_values(label)
        self.objective = fit_objective(label, rows_in(split, Part.TRAIN))

    def scores(self, predictions: Floats, part: Part) -> Scores:
        rows = rows_in(self.split, part)
        return metrics.score(self.objective, predictions[rows], self.values[rows])

    def constant_baseline(self) -> Baseline:
        guess = metrics.constant_guess(self.objective, self.values[rows_in(self.split, Part.TRAIN)])
        predictions = np.broadcast_to(guess, (len(self.split), len(guess)))
        name = "training mean" if self.objective.kind == "regression" else "majority class"
        return Baseline(name, self.scores(predictions, Part.TEST))


def fit_objective(label: Column, train_rows: Ints) -> Objective:
    match label:
        case Categories():
            return Objective("classes", label.categories)
        case Vectors():
            return Objective("multi-label", label.names)
    values = true_values(label)[train_rows]
    return Objective("regression", (label.name,), float(values.mean()), float(values.std()) or 1.0)


def true_values(label: Column) -> Ints | Floats:
    """Class codes of shape (items,), or numbers of shape (items, outputs)."""
    match label:
        case Categories():
            return label.codes
        case Numbers():
            return label.values[:, None]
        case Vectors():
            return label.matrix.toarray().astype(np.float32)
    raise ValueError("free text is no label")
