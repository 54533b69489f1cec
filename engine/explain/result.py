"""The one result type of every explainer: plain data, under the user's own names."""

from dataclasses import dataclass

from engine.graphs.arrays import Floats, Ints
from engine.options import Value
from engine.training.target import Target


@dataclass(frozen=True)
class Question:
    """Why this class (by default the predicted one) for this target, and not that other."""

    target: Target
    method: str
    seed: int = 0
    class_name: str | None = None
    versus: str | None = None
    options: tuple[tuple[str, Value], ...] = ()


@dataclass(frozen=True, eq=False)
class Frame:
    """The scores at one real step of the method. The last frame is the explanation."""

    caption: str
    edge_scores: Floats
    node_scores: Floats


@dataclass(frozen=True)
class Completeness:
    """Scores that should add up to a change in the explained quantity, and what they add up to."""

    part: str
    change: float
    total: float


@dataclass(frozen=True, eq=False)
class Explanation:
    """Scores for the receptive field. Rows refer to the graph, or member, that holds the target."""

    question: Question
    class_name: str
    quantity: str
    """What the scores are about, in words."""
    prediction: float
    """The model's probability of that class, or its value."""
    signed: bool
    """Whether scores argue for and against; otherwise they only say how much a part matters."""
    edge_rows: Ints
    edge_ends: tuple[tuple[str, str], ...]
    edge_scores: Floats
    node_rows: Ints
    node_ids: tuple[str, ...]
    node_scores: Floats
    feature_names: tuple[str, ...]
    feature_scores: Floats
    frames: tuple[Frame, ...]
    checks: tuple[Completeness, ...]
    notes: tuple[str, ...]
