"""How an explainer declares itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from torch import Tensor

from engine.explain.probe import Probe
from engine.explain.result import Completeness
from engine.options import Options
from engine.registry import Registry

MethodOptions = TypeVar("MethodOptions", bound=Options)
Family = Literal["gradient", "perturbation", "surrogate", "decomposition", "generation", "baseline"]
Report = Callable[[float], None]
"""Takes the share of the work that is done."""


@dataclass(frozen=True, eq=False)
class Step:
    """Scores for the probe's entries and edges, as they stood at one point of the method."""

    caption: str
    entries: Tensor
    edges: Tensor


@dataclass(frozen=True, eq=False)
class Findings:
    steps: list[Step]
    """The last holds the final scores."""
    checks: tuple[Completeness, ...] = ()


@dataclass(frozen=True)
class Explainer(Generic[MethodOptions]):
    name: str
    title: str
    family: Family
    summary: str
    signed: bool
    options: type[MethodOptions]
    run: Callable[[Probe, MethodOptions, Report], Findings]


EXPLAINERS: Registry[Explainer[Any]] = Registry(Explainer, "engine.explain", "explainer")
