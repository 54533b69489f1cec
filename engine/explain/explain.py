"""Runs an explainer on one prediction, and names its scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from engine.errors import UserError
from engine.explain.declaration import EXPLAINERS, Findings, Report, Scores, Step
from engine.explain.probe import Probe
from engine.explain.progress import stage
from engine.explain.result import Explanation, Frame, Question, Scored
from engine.explain.targets import sample_targets
from engine.graphs.arrays import Ints
from engine.training.device import fix_randomness, within_memory
from engine.training.predictor import Predictor
from engine.training.target import Target


@within_memory()
def explain(predictor: Predictor, question: Question, report: Report | None = None) -> Explanation:
    """Answer a question. This seeds the whole process, so calls must not overlap in one."""
    explainer = EXPLAINERS[question.method]
    if reason := explainer.refusal(predictor):
        raise UserError(reason)
    options = explainer.options().updated(dict(question.options))
    report = report or (lambda share: None)
    fix_randomness(question.seed, predictor.graph)
    probe = Probe(predictor, question if explainer.scored else _with_target(predictor, question))
    findings = explainer.run(probe, options, report)
    return _named(probe, question, findings, report)


@within_memory()
def explain_with_seeds(
    predictor: Predictor, question: Question, seeds: Sequence[int], report: Report
) -> list[Explanation]:
    """A question that `explain` has answered, again with each seed. Playback may be left out."""
    explainer, asked = EXPLAINERS[question.method], [replace(question, seed=one) for one in seeds]
    if explainer.run_seeds is None:
        return [
            explain(predictor, one, stage(report, done, done + 1, len(asked)))
            for done, one in enumerate(asked)
        ]
    fix_randomness(question.seed, predictor.graph)
    probe, options = Probe(predictor, question), explainer.options().updated(dict(question.options))
    return [
        _named(probe, one, Findings([Step(f"Seed {one.seed}", scores)]), report)
        for one, scores in zip(
            asked, explainer.run_seeds(probe, options, seeds, report), strict=True
        )
    ]


def _named(probe: Probe, question: Question, findings: Findings, report: Report) -> Explanation:
    predictor, explainer = probe.predictor, EXPLAINERS[question.method]
    scores = findings.steps[-1].scores
    frames = tuple(_frame(probe, step, scores) for step in findings.steps)
    final = frames[-1]
    parts = (final.edge_scores, final.node_scores, final.feature_scores)
    if not all(np.isfinite(part).all() for part in parts):
        raise UserError(
            f"{explainer.title} overflowed on this model, whose weights are very large. "
            "Train again with a lower learning rate."
        )
    scored = _scored(scores)
    graph, feature_names = probe.field.graph, predictor.run.encoding.feature_names
    edge_rows = _array(probe.edge_rows)[: len(final.edge_scores)]
    node_rows = _array(probe.node_rows)[: len(final.node_scores)]
    features = probe.features[: len(final.feature_scores)].tolist()
    ids = graph.node_ids
    report(1.0)
    return Explanation(
        question=question,
        class_name=probe.objective.names[probe.chosen],
        quantity=probe.quantity_name,
        prediction=probe.prediction(probe.intact) if scored else final.prediction or 0.0,
        signed=explainer.signed,
        edge_rows=edge_rows,
        edge_ends=tuple((ids[source], ids[target]) for source, target in graph.edges.T[edge_rows]),
        edge_scores=final.edge_scores,
        node_rows=node_rows,
        node_ids=tuple(ids[row] for row in node_rows),
        node_scores=final.node_scores,
        feature_names=tuple(feature_names[index] for index in features),
        feature_scores=final.feature_scores,
        frames=frames,
        checks=findings.checks,
        notes=(*findings.notes, *(_notes(probe, scored, final) if scored else ())),
        scored=scored,
        edge_directions=None if scores.arcs is None else _array(probe.by_direction(scores.arcs)),
        partial=findings.partial,
        counterfactual=findings.counterfactual,
    )


def _with_target(predictor: Predictor, question: Question) -> Question:
    """A method that explains a class needs a target only to learn which class is meant."""
    if question.target != Target():
        return question
    objective = predictor.run.objective
    if question.class_name is None and objective.kind != "regression":
        raise UserError(f"Name the class to explain. Choose one of: {', '.join(objective.names)}.")
    return replace(question, target=sample_targets(predictor, 1, np.random.default_rng(0))[0])


def _scored(scores: Scores) -> tuple[Scored, ...]:
    held: dict[Scored, Tensor | None] = {
        "edges": scores.edges if scores.arcs is None else scores.arcs,
        "nodes": scores.nodes,
        "features": scores.features,
    }
    return tuple(part for part, values in held.items() if values is not None)


def _frame(probe: Probe, step: Step, final: Scores) -> Frame:
    edges, nodes, features = step.scores.edges, step.scores.nodes, step.scores.features
    if step.scores.arcs is not None:
        edges = probe.by_direction(step.scores.arcs).sum(dim=1)
    if nodes is None and edges is not None:
        halves = edges.repeat(2) / 2
        nodes = edges.new_zeros(len(probe.node_rows)).index_add(0, probe.ends.flatten(), halves)
    if nodes is None and features is not None:
        nodes = probe.by_node(probe.among_entries(features))
    if edges is None and nodes is not None:
        edges = nodes[probe.ends].mean(dim=0)
    if features is None and final.features is not None:
        features = torch.zeros_like(final.features)
    edge_scores, node_scores, feature_scores = (
        _array(torch.zeros(0) if part is None else part.float())
        for part in (edges, nodes, features)
    )
    return Frame(
        step.caption,
        edge_scores,
        node_scores,
        feature_scores,
        prediction=step.prediction,
        edge_rows_off=_rows(probe.edge_rows, step.edges_off),
        node_rows_off=_rows(probe.node_rows, step.nodes_off),
        flow=step.flow,
        fit=step.fit,
        walk=step.walk,
        grown=step.grown,
    )


def _notes(probe: Probe, scored: tuple[Scored, ...], final: Frame) -> list[str]:
    architecture = probe.predictor.architecture
    notes = []
    if "nodes" not in scored:
        notes.append(
            "A node's score is half the sum of its edges' scores."
            if "edges" in scored
            else "A feature's score is shared among the nodes that hold it, by size of value."
        )
    if "edges" not in architecture.uses:
        notes.append(f"{architecture.title} ignores edges, so no edge has a score.")
    elif len(probe.edge_rows) == 0:
        notes.append("No edge leads to the target, so no edge has a score.")
    elif "edges" not in scored:
        notes.append("An edge's score is the mean of its two ends' scores.")
    if probe.predictor.reach is None:
        notes.append(f"{architecture.title} reaches the whole graph, so every part has a score.")
    if len(probe.entry_nodes) == 0:
        notes.append("Every feature within reach is zero, so features cannot explain anything.")
    if not (final.edge_scores.any() or final.node_scores.any() or final.feature_scores.any()):
        notes.append("Every score is zero: nothing that this method looks at moves the prediction.")
    return notes


def _rows(rows: Tensor, mask: Tensor | None) -> Ints | None:
    return None if mask is None else rows[mask].cpu().numpy()


def _array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().cpu().numpy()
