"""What the workers are asked to do. Each imports torch only once it is inside a worker."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count

from engine.graphs.record import Graph
from engine.models.own import OWN_MODEL
from engine.options import Value
from engine.training.progress import ProgressCallback
from engine.training.run import Run


@dataclass(frozen=True)
class TrainingRequest:
    """What a user chose. Whatever they left alone takes the model's default for the graph."""

    model: str = "gcn"
    task: str | None = None
    seed: int = 0
    changes: Mapping[str, Value] = field(default_factory=dict)
    device: str = "auto"
    serial: int = field(default_factory=count().__next__, init=False, compare=False)
    """Tells one request from the next, even an equal one."""

    @classmethod
    def to_repeat(cls, run: Run) -> TrainingRequest:
        settings = run.settings
        if settings.model == OWN_MODEL:
            return cls(task=settings.task)
        return cls(settings.model, settings.task, settings.seed, settings.options)


def train_job(graph: Graph, request: TrainingRequest, report: ProgressCallback) -> Run:
    from engine.training.settings import choose_settings
    from engine.training.train import train_with_baselines

    settings = choose_settings(graph, request.model, request.task, request.seed, request.changes)
    return train_with_baselines(graph, settings, request.device, report)
