"""Trains a model on a graph, and measures it against its baselines."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch

from engine.graphs.arrays import Floats
from engine.graphs.record import Graph, Part
from engine.models.declaration import ARCHITECTURES
from engine.training.device import choose_device, fix_randomness
from engine.training.loop import fit
from engine.training.options import TrainingOptions
from engine.training.run import Baseline, Epoch, Objective, Run, Settings
from engine.training.settings import choose_settings
from engine.training.task import TASKS, Evaluation, Experiment

FEATURES_ONLY = "features only"
_REPORT_EVERY_SECONDS = 0.15
_DATA_OPTIONS = (
    "split",
    "validation_share",
    "test_share",
    "split_seed",
    "folds",
    "fold",
    "derived_features",
    "normalise_rows",
)


@dataclass(frozen=True, eq=False)
class TrainingProgress:
    """A look at a model in training."""

    epochs: int
    history: tuple[Epoch, ...]
    objective: Objective
    predictions: Floats


ProgressCallback = Callable[[TrainingProgress], None]


def train(
    graph: Graph, settings: Settings, device: str = "auto", report: ProgressCallback | None = None
) -> Run:
    """Train one model. This seeds the whole process, so two calls must not share one at a time."""
    started = time.perf_counter()
    place = choose_device(device)
    fix_randomness(settings.seed, graph)
    task = TASKS[settings.task]
    options = TrainingOptions.picked_from(settings.options)
    experiment = task.prepare(graph, settings, place)
    outputs = len(experiment.objective.names)
    network = task.build_network(graph, settings, experiment.encoding, outputs).to(place)
    reporter = _Reporter(report, experiment.objective, options.epochs) if report else None
    history, best_epoch = fit(network, experiment, options, reporter)
    with torch.no_grad():
        predictions = experiment.predict(network)
    return Run(
        graph=graph,
        settings=settings,
        encoding=experiment.encoding,
        objective=experiment.objective,
        split=experiment.split,
        weights={name: value.cpu().numpy() for name, value in network.state_dict().items()},
        predictions=predictions,
        history=history,
        best_epoch=best_epoch,
        train=experiment.scores(predictions, Part.TRAIN),
        validation=experiment.scores(predictions, Part.VALIDATION),
        test=experiment.scores(predictions, Part.TEST),
        device=str(place),
        seconds=time.perf_counter() - started,
        baselines=experiment.simple_baselines(),
        notes=_notes(graph, settings, experiment),
    )


def train_with_baselines(
    graph: Graph, settings: Settings, device: str = "auto", report: ProgressCallback | None = None
) -> Run:
    """As `train`, and then train a network that ignores edges on the same split."""
    run = train(graph, settings, device, report)
    if not run.test or settings.model == "mlp":
        return run
    baseline = train(graph, features_only_settings(graph, settings), device)
    return replace(run, baselines=(Baseline(FEATURES_ONLY, baseline.test), *run.baselines))


def features_only_settings(graph: Graph, settings: Settings) -> Settings:
    same_data = {name: settings.options[name] for name in _DATA_OPTIONS}
    return choose_settings(graph, "mlp", settings.task, settings.seed, same_data)


class _Reporter:
    """Passes epochs on, though no more often than a person could follow."""

    def __init__(self, report: ProgressCallback, objective: Objective, epochs: int) -> None:
        self._report, self._objective, self._epochs = report, objective, epochs
        self._due = 0.0

    def __call__(self, history: Sequence[Epoch], state: Evaluation) -> None:
        if time.monotonic() >= self._due or len(history) == self._epochs:
            predictions = self._objective.interpret(state.outputs.cpu().numpy())
            self._report(
                TrainingProgress(self._epochs, tuple(history), self._objective, predictions)
            )
            self._due = time.monotonic() + _REPORT_EVERY_SECONDS


def _notes(graph: Graph, settings: Settings, experiment: Experiment) -> tuple[str, ...]:
    architecture = ARCHITECTURES[settings.model]
    notes = [experiment.encoding.note, *experiment.notes]
    if ignored := architecture.ignored_inputs(graph):
        notes.append(f"{architecture.title} ignores this graph's {', '.join(ignored)}.")
    if not (experiment.split == Part.TEST).any():
        notes.append("Nothing was held out for testing, so there is no test score.")
    return tuple(note for note in notes if note)
