"""Makes a run of a user's trained PyG model, after checking that we call it as they do."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.data import Batch, Data, Dataset

from engine.errors import UserError
from engine.graphs.arrays import Floats
from engine.graphs.convert import from_pyg
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.graphs.table import Categories, Column, Numbers, Vectors
from engine.models.architectures.own import OwnOptions, as_logits, weights_of
from engine.models.layer import message_passers
from engine.models.own import OWN_MODEL
from engine.models.own.calls import call, check_call_form, takes
from engine.models.own.layers import forget_caches
from engine.models.own.script import share, users_code
from engine.tracing.recorder import LayerCall, record
from engine.training.labels import Truth
from engine.training.options import TrainingOptions
from engine.training.predictor import Predictor
from engine.training.run import FEATURES_ONLY, Baseline, Objective, Run, Settings
from engine.training.target import Target
from engine.training.task import TASKS
from engine.training.train import features_only_settings, train

_TOLERANCE = 1e-4
_NODES_CHECKED = 12


def adopt(model: nn.Module, given: Any, name: str) -> Run:
    """`given` is a `Data`, a `Batch`, or several `Data`. The model itself is left untouched."""
    check_call_form(model)
    data = _as_data(given, model)
    with users_code("The model"), torch.no_grad():
        model = copy.deepcopy(model).cpu().eval()
        forget_caches(model)
        expected = call(model, data.clone())
    share(model)
    graph = from_pyg(data, name)
    task = _task_of(graph, expected)
    expected = expected.reshape(len(expected), -1)
    graph, objective = _fit_label(graph, task, expected.shape[1])
    options = OwnOptions(
        gives="probabilities"
        if objective.kind == "classes" and _are_probabilities(expected)
        else "logits",
        is_weighted="edge_weight" in data,
        edge_width=data.num_edge_features,
    )
    predictions = objective.interpret(as_logits(expected, options, len(objective.names)).numpy())
    run = _scored_run(model, graph, _settings(task, options), objective, predictions)
    with users_code("On Hopscope's copy of the data, the model"):
        predictor = Predictor(run)
        first = Target(graph.node_ids[0], graph=graph.members.ids[0] if graph.members else None)
        calls = record(predictor.network(), predictor.field_of(first).inputs)
        return _with_reach(_checked(predictor, calls), options, calls)


def _as_data(given: Any, model: nn.Module) -> Data:
    if isinstance(given, Dataset | Sequence) and len(given) and isinstance(given[0], Data):
        given = given[0] if len(given) == 1 else Batch.from_data_list(list(given))
    if not isinstance(given, Data):
        raise UserError(
            f"The data must be a PyG Data or a list of them, not a {type(given).__name__}."
        )
    data = given.clone().cpu()
    for key, purpose in (("x", "features"), ("edge_index", "edges"), ("y", "labels")):
        if key not in data:
            raise UserError(f"The data has no '{key}'. Hopscope reads the {purpose} from there.")
    if data.x.dtype != torch.float32:
        raise UserError(f"The data's x is {data.x.dtype}, and has to be float32 to be explained.")
    # PyG's transforms, such as GDC, leave weights in edge_attr.
    if "edge_attr" in data and data.edge_attr.dim() == 1 and takes(model, "edge_weight"):
        data.edge_weight = data.pop("edge_attr")
    if "batch" not in data and len(data.y) == 1:
        data.batch = torch.zeros(data.num_nodes, dtype=torch.int64)
    return data


def _task_of(graph: Graph, outputs: Any) -> str:
    task, count = (
        ("node", graph.node_count) if graph.node_table.label else ("graph", graph.graph_count)
    )
    if TASKS[task].label(graph) is None:
        raise UserError("The data's y must have a row for each node, or one for each graph.")
    if not isinstance(outputs, Tensor) or outputs.dim() == 0 or len(outputs) != count:
        raise UserError(f"The model must return one tensor, with a row for each {task} as y has.")
    return task


def _fit_label(graph: Graph, task: str, width: int) -> tuple[Graph, Objective]:
    """The model says how many classes there are, since the data may lack the last ones."""
    label = TASKS[task].label(graph)
    if isinstance(label, Numbers) and np.isin(label.values, (0, 1)).all():
        label = Categories(label.name, label.values.astype(np.int64), ("0", "1"))
    if isinstance(label, Categories) and len(label.categories) <= max(width, 2):
        names = tuple(map(str, range(max(width, 2))))
        return _with_label(graph, task, replace(label, categories=names)), Objective(
            "classes", names
        )
    if isinstance(label, Numbers) and width == 1:
        return graph, Objective("regression", (label.name,))
    if isinstance(label, Vectors) and len(label.names) == width and (label.matrix.data == 1).all():
        return graph, Objective("multi-label", label.names)
    raise UserError(
        f"The model's {width} outputs do not fit the data's y, which has to hold a class, one "
        "number, or a 0 or 1 for each output."
    )


def _with_label(graph: Graph, task: str, label: Column) -> Graph:
    if graph.members is None or task == "node":
        return replace(graph, node_table=graph.node_table.with_column(label))
    return replace(
        graph, members=replace(graph.members, table=graph.members.table.with_column(label))
    )


def _are_probabilities(outputs: Tensor) -> bool:
    sums_to_one = outputs.shape[1] == 1 or bool(((outputs.sum(dim=1) - 1).abs() < _TOLERANCE).all())
    return sums_to_one and bool(((outputs >= 0) & (outputs <= 1)).all())


def _settings(task: str, options: OwnOptions) -> Settings:
    return Settings(OWN_MODEL, task, 0, asdict(options) | asdict(TrainingOptions()))


def _scored_run(
    model: nn.Module, graph: Graph, settings: Settings, objective: Objective, predictions: Floats
) -> Run:
    task, encoding = TASKS[settings.task], Encoding.fit(graph)
    label = task.label(graph)
    assert label is not None
    split = graph.split
    if split is None or len(split) != len(label) or Part.TRAIN not in split:
        # Without masks nothing is known to be held out, so no score may be called a test score.
        split = np.full(len(label), Part.TRAIN)
    split = np.where(label.known, split, Part.UNUSED).astype(np.int8)
    truth = Truth(label, split)
    parts = [truth.scores(predictions, part) for part in (Part.TRAIN, Part.VALIDATION, Part.TEST)]
    baselines = [truth.constant_baseline()] if parts[-1] else []
    if baselines:
        rival = train(graph, features_only_settings(graph, settings), "cpu")
        baselines.insert(0, Baseline(FEATURES_ONLY, rival.test))
    return Run(
        graph=graph,
        settings=settings,
        encoding=encoding,
        objective=objective,
        split=split,
        weights={name: value.numpy() for name, value in weights_of(model).items()},
        predictions=predictions,
        history=(),
        best_epoch=0,
        train=parts[0],
        validation=parts[1],
        test=parts[2],
        device="cpu",
        seconds=0.0,
        baselines=tuple(baselines),
    )


def _checked(predictor: Predictor, calls: list[LayerCall]) -> Run:
    """Refuses a model that answers differently here, and notes any layers that hooks miss."""
    run = predictor.run
    if not np.allclose(predictor.predict_all(), run.predictions, _TOLERANCE, _TOLERANCE):
        raise UserError(
            "The model answers differently on Hopscope's copy of the data. It has to be free of "
            "randomness in eval mode, and read only x, edge_index, edge_weight, edge_attr and "
            "batch."
        )
    layers, traced = len(message_passers(predictor.network())), len({call.layer for call in calls})
    if traced == layers:
        return run
    note = (
        f"{layers - traced} of the model's {layers} layers do not run on the graph's own edges "
        "(after pooling, say). They are not traced, and edge masks do not reach them."
    )
    return replace(run, notes=(note,))


def _with_reach(run: Run, options: OwnOptions, calls: list[LayerCall]) -> Run:
    """Work locally if that gives the whole graph's output, at nodes of low and high degree."""
    graph = run.graph
    if run.settings.task != "node" or graph.members is not None:
        return run
    rounds = sum(len(call.exchanges) for call in calls)
    by_degree = np.argsort(graph.degrees)
    rows = by_degree[np.linspace(0, graph.node_count - 1, _NODES_CHECKED).astype(int)]
    # One hop more than the rounds of messages, for the degrees that a layer counts for itself.
    local = replace(run, settings=_settings("node", replace(options, hops=rounds + 1)))
    predictor = Predictor(local)
    try:
        answers = [predictor.predict(Target(graph.node_ids[row])) for row in rows]
    except RuntimeError:
        return run
    return local if np.allclose(answers, run.predictions[rows], 1e-5, 1e-5) else run
