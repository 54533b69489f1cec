"""How an explainer declares itself."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from torch import Tensor

from engine.explain.probe import Probe
from engine.explain.result import Completeness, Counterfactual, Fit, Flow, Scored, Walk
from engine.graphs.record import Graph
from engine.options import Options
from engine.registry import Registry
from engine.training.predictor import Predictor

MethodOptions = TypeVar("MethodOptions", bound=Options)
Family = Literal["gradient", "perturbation", "surrogate", "decomposition", "generation", "baseline"]
Report = Callable[[float], None]
"""Takes the share of the work that is done. To cancel the work, it raises."""

MOST_FRAMES = 25


@dataclass(frozen=True, eq=False)
class Scores:
    """For the probe's parts; None for those that the method does not score."""

    edges: Tensor | None = None
    nodes: Tensor | None = None
    features: Tensor | None = None
    arcs: Tensor | None = None
    """In place of `edges`, where each direction has its own score."""


@dataclass(frozen=True, eq=False)
class Step:
    """A `Frame`, before its scores are completed and named. What is off is a mask."""

    caption: str
    scores: Scores
    prediction: float | None = None
    edges_off: Tensor | None = None
    nodes_off: Tensor | None = None
    flow: Flow | None = None
    fit: Fit | None = None
    walk: Walk | None = None
    grown: Graph | None = None


@dataclass(frozen=True, eq=False)
class Findings:
    steps: list[Step]
    """The last holds the final scores."""
    checks: tuple[Completeness, ...] = ()
    notes: tuple[str, ...] = ()
    partial: bool = False
    counterfactual: Counterfactual | None = None


@dataclass(frozen=True)
class Explainer(Generic[MethodOptions]):
    name: str
    title: str
    family: Family
    summary: str
    signed: bool
    options: type[MethodOptions]
    run: Callable[[Probe, MethodOptions, Report], Findings]
    scored: tuple[Scored, ...] = ("edges", "nodes", "features")
    """What it scores itself, by default. Empty if it explains a class, and not a target."""
    seeded: bool = False
    """Whether another seed can give other scores."""
    run_seeds: Callable[[Probe, MethodOptions, Sequence[int], Report], list[Scores]] | None = None
    """The final scores for each of several seeds, where that is quicker than a `run` for each."""
    slow: bool = False
    """Whether one explanation commonly takes several seconds."""
    own_refusal: Callable[[Predictor], str | None] = lambda predictor: None

    def refusal(self, predictor: Predictor) -> str | None:
        """Why the method cannot explain this model, if it cannot."""
        return predictor.why_no_messages if predictor.is_lookup else self.own_refusal(predictor)


EXPLAINERS: Registry[Explainer[Any]] = Registry(Explainer, "engine.explain", "explainer")
