"""Trains a model on a graph, and measures it against its baselines."""

import time
from collections.abc import Sequence
from dataclasses import replace

import torch

from engine.graphs.record import Graph, Part
from engine.models.sparse import store_for_sparse_input
from engine.training.device import choose_device, fix_randomness, within_memory
from engine.training.loop import fit, require_finite
from engine.training.notes import run_notes
from engine.training.options import DataOptions, TrainingOptions
from engine.training.progress import ProgressCallback
from engine.training.reporter import Reporter
from engine.training.room import require_room_to_train
from engine.training.run import FEATURES_ONLY, Baseline, Epoch, Run, Settings
from engine.training.settings import choose_settings, resolve_sampler
from engine.training.snapshots import Album, Weights, as_arrays
from engine.training.task import TASKS, sizes_for


@within_memory()
def train(
    graph: Graph, settings: Settings, device: str = "auto", report: ProgressCallback | None = None
) -> Run:
    """Train one model. This seeds the whole process, so two calls must not share one at a time."""
    started = time.perf_counter()
    place = choose_device(device)
    fix_randomness(settings.seed, graph)
    task = TASKS[settings.task]
    resolved = resolve_sampler(graph, settings)
    options = TrainingOptions.picked_from(resolved.options)
    experiment = task.prepare(graph, resolved, place)
    outputs = len(experiment.objective.names)
    sizes = sizes_for(experiment.encoding, outputs, task.item == "graph")
    require_room_to_train(graph, resolved, sizes, experiment.whole)
    network = task.build_network(graph, settings, experiment.encoding, outputs).to(place)
    store_for_sparse_input(network, len(experiment.encoding.feature_names))
    reporter = Reporter(report, experiment, network, task.name, options.epochs) if report else None
    album = Album(network.state_dict())

    def after_epoch(history: Sequence[Epoch], weights: Weights) -> None:
        album.after(len(history), weights)
        if reporter is not None:
            reporter.after_epoch(history)

    after_step = reporter.after_step if reporter else None
    history, best_epoch = fit(network, experiment, options, after_epoch, after_step)
    if reporter is not None:
        reporter.after_training(history)
    with torch.no_grad():
        predictions = experiment.predict(network)
    require_finite(predictions, options)
    return Run(
        graph=graph,
        settings=settings,
        encoding=experiment.encoding,
        objective=experiment.objective,
        split=experiment.split,
        weights=as_arrays(network.state_dict()),
        predictions=predictions,
        history=history,
        best_epoch=best_epoch,
        train=experiment.scores(predictions, Part.TRAIN),
        validation=experiment.scores(predictions, Part.VALIDATION),
        test=experiment.scores(predictions, Part.TEST),
        device=str(place),
        seconds=time.perf_counter() - started,
        baselines=experiment.simple_baselines(),
        notes=run_notes(graph, resolved, experiment),
        snapshots=album.before(best_epoch),
    )


def train_with_baselines(
    graph: Graph, settings: Settings, device: str = "auto", report: ProgressCallback | None = None
) -> Run:
    """As `train`, and then train a network that ignores edges on the same split."""
    run = train(graph, settings, device, report)
    if not (run.test and _has_features_only_rival(run)):
        return run
    baseline = train(graph, features_only_settings(graph, settings), device)
    return replace(run, baselines=(Baseline(FEATURES_ONLY, baseline.test), *run.baselines))


def features_only_settings(graph: Graph, settings: Settings) -> Settings:
    same_data = {name: settings.options[name] for name in DataOptions.specs()}
    return choose_settings(graph, "mlp", settings.task, settings.seed, same_data)


def _has_features_only_rival(run: Run) -> bool:
    """Clustering brings its own. Node markers would let an MLP learn links by heart."""
    task = run.settings.task
    if run.settings.model == "mlp" or task == "cluster":
        return False
    return task != "link" or bool(run.graph.node_table.features)
