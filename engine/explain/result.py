"""The one result type of every explainer: plain data, under the user's own names."""

from dataclasses import dataclass
from typing import Literal

from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph
from engine.options import Value
from engine.training.target import Target

Scored = Literal["edges", "nodes", "features"]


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
class Flow:
    """What one layer hands back, against the direction of its messages. One entry an arc."""

    from_rows: Ints
    to_rows: Ints
    edge_rows: Ints
    """-1 for what a node hands back to its own earlier state."""
    amounts: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """How well a surrogate matches the model on the samples so far."""

    samples: int
    measure: str
    quality: float
    chance: float
    """The quality of a surrogate that knows nothing. The best is 1."""
    observed: Floats
    fitted: Floats
    """Beside `observed`: a few hundred points at most, to plot one against the other."""


@dataclass(frozen=True)
class Walk:
    """From the input to the output, one node for each layer and one more. A repeat is a stay."""

    node_rows: tuple[int, ...]
    node_ids: tuple[str, ...]
    relevance: float


@dataclass(frozen=True)
class Counterfactual:
    """The fewest deletions found that flip the prediction, or else those that came closest."""

    edge_rows: tuple[int, ...]
    flipped: bool
    fewest: bool
    """Whether every smaller set of deletions was tried."""
    new_class: str
    new_prediction: float
    """The explained class's probability, or the value, after the deletions."""


@dataclass(frozen=True, eq=False)
class Frame:
    """One real step of the method, with the scores so far. The last frame is the explanation."""

    caption: str
    edge_scores: Floats
    node_scores: Floats
    feature_scores: Floats
    prediction: float | None = None
    """The explained class's probability, or the value, on the input that this step tried."""
    edge_rows_off: Ints | None = None
    node_rows_off: Ints | None = None
    flow: Flow | None = None
    fit: Fit | None = None
    walk: Walk | None = None
    grown: Graph | None = None
    """A generated graph as it stands. Its nodes and edges only ever gain rows."""


@dataclass(frozen=True)
class Completeness:
    """Scores whose `total`, with what biases `absorbed`, should equal a `change` of the output."""

    part: str
    change: float
    total: float
    absorbed: float = 0.0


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
    scored: tuple[Scored, ...] = ()
    """What the method itself scored. Other edge and node scores are derived, as `notes` say."""
    edge_directions: Floats | None = None
    """Shape (edges, 2): the part of each score that runs from source to target, and back."""
    partial: bool = False
    """Whether the budget ran out before the method had looked at everything."""
    counterfactual: Counterfactual | None = None

    @property
    def fit(self) -> Fit | None:
        return self.frames[-1].fit

    @property
    def walks(self) -> tuple[Walk, ...]:
        """The strongest first."""
        return tuple(frame.walk for frame in self.frames if frame.walk)

    @property
    def grown(self) -> Graph | None:
        return self.frames[-1].grown
