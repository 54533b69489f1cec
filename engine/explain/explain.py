"""Runs an explainer on one prediction, and names its scores."""

import numpy as np
import torch
from torch import Tensor

from engine.errors import UserError
from engine.explain.declaration import EXPLAINERS, Report
from engine.explain.probe import Probe
from engine.explain.result import Explanation, Frame, Question
from engine.graphs.arrays import Floats
from engine.training.device import fix_randomness
from engine.training.predictor import Predictor


def explain(predictor: Predictor, question: Question, report: Report | None = None) -> Explanation:
    """Answer a question. This seeds the whole process, so calls must not overlap in one."""
    explainer = EXPLAINERS[question.method]
    options = explainer.options().updated(dict(question.options))
    probe = Probe(predictor, question)
    graph = probe.field.graph
    fix_randomness(question.seed, graph)
    findings = explainer.run(probe, options, report or (lambda share: None))
    final = findings.steps[-1]
    if not (final.entries.isfinite().all() and final.edges.isfinite().all()):
        raise UserError(
            f"{explainer.title} overflowed on this model, whose weights are very large. "
            "Train again with a lower learning rate."
        )
    frames = tuple(
        Frame(step.caption, _array(step.edges), _array(probe.by_node(step.entries)))
        for step in findings.steps
    )
    features, feature_of_entry = probe.entry_features.unique(return_inverse=True)
    feature_scores = torch.zeros_like(features, dtype=torch.float32)
    feature_scores.index_add_(0, feature_of_entry, final.entries)
    feature_names = predictor.run.encoding.feature_names
    edge_rows = probe.edge_rows.cpu().numpy()
    node_rows = probe.field.inputs.graph.node_rows.cpu().numpy()
    ids = graph.node_ids
    return Explanation(
        question=question,
        class_name=probe.objective.names[probe.chosen],
        quantity=probe.quantity_name,
        prediction=float(probe.objective.interpret(_array(probe.intact))[probe.chosen]),
        signed=explainer.signed,
        edge_rows=edge_rows,
        edge_ends=tuple((ids[source], ids[target]) for source, target in graph.edges.T[edge_rows]),
        edge_scores=frames[-1].edge_scores,
        node_rows=node_rows,
        node_ids=tuple(ids[row] for row in node_rows),
        node_scores=frames[-1].node_scores,
        feature_names=tuple(feature_names[index] for index in features.tolist()),
        feature_scores=_array(feature_scores),
        frames=frames,
        checks=findings.checks,
        notes=_notes(predictor, probe),
    )


def strongest_first(scores: Floats) -> list[int]:
    return np.argsort(-np.abs(scores), kind="stable").tolist()


def _notes(predictor: Predictor, probe: Probe) -> tuple[str, ...]:
    architecture = predictor.architecture
    notes = []
    if "edges" not in architecture.uses:
        notes.append(f"{architecture.title} ignores edges, so no edge has a score.")
    elif len(probe.edge_rows) == 0:
        notes.append("No edge leads to the target, so only features have scores.")
    if predictor.reach is None:
        notes.append(f"{architecture.title} reaches the whole graph, so every part has a score.")
    if len(probe.entry_nodes) == 0:
        notes.append("Every feature within reach is zero, so features cannot explain anything.")
    return tuple(notes)


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().cpu().numpy()
