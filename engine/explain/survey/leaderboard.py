"""How a method does over many predictions: fidelity, time, and finding a planted motif."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.errors import UserError
from engine.explain.checks.curves import Bench
from engine.explain.checks.evidence import Fidelity
from engine.explain.checks.ranking import merits
from engine.explain.declaration import EXPLAINERS
from engine.explain.explain import explain
from engine.explain.probe import Probe
from engine.explain.result import Explanation, Question
from engine.explain.targets import sample_targets, targets_at
from engine.graphs.generators.motifs import IN_MOTIF
from engine.graphs.record import Graph
from engine.graphs.table import Numbers
from engine.training.predictor import Predictor
from engine.training.target import Target

ALWAYS_RANKED = "distance"


@dataclass(frozen=True)
class Attempt:
    """One method on one target. Every method is judged by its edges, so that all compare."""

    method: str
    seconds: float
    fidelity: Fidelity | None
    auc: float | None
    failure: str | None = None


@dataclass(frozen=True)
class Standing:
    """Means over the targets; NaN where no target gave a figure."""

    method: str
    targets: int
    plus: float
    minus: float
    auc: float
    seconds: float
    failure: str | None


def quick_methods(predictor: Predictor) -> list[str]:
    return [
        explainer.name
        for explainer in EXPLAINERS
        if explainer.scored and not explainer.slow and not explainer.refusal(predictor)
    ]


def leaderboard_targets(predictor: Predictor, count: int, seed: int = 0) -> list[Target]:
    """Drawn at random; from those that hold a planted motif, where there are any."""
    graph, item, rng = predictor.graph, predictor.task.item, np.random.default_rng(seed)
    planted = _planted(graph)
    if planted is None or not planted.any():
        return sample_targets(predictor, count, rng)
    rows = np.flatnonzero(planted) if item == "edge" else np.unique(graph.edges[:, planted])
    if item == "graph":
        rows = np.unique(graph.members.of_node[rows]) if graph.members else rows[:1]
    return targets_at(predictor, rng.permutation(rows)[:count])


def attempts(predictor: Predictor, method: str, targets: Sequence[Target]) -> list[Attempt]:
    return [_attempt(predictor, method, target) for target in targets]


def _attempt(predictor: Predictor, method: str, target: Target) -> Attempt:
    started = time.process_time()
    try:
        explanation = explain(predictor, Question(target, method))
    except UserError as error:
        return Attempt(method, 0.0, None, None, str(error))
    return _judge(predictor, explanation, time.process_time() - started)


def _judge(predictor: Predictor, explanation: Explanation, seconds: float) -> Attempt:
    bench = Bench(Probe(predictor, explanation.question), "edges")
    fidelity = None
    if bench.count:
        fidelity = bench.fidelity(bench.order(merits(explanation, "edges", bench.regression)))
    auc = _edge_auc(bench.probe.field.graph, explanation)
    return Attempt(explanation.question.method, seconds, fidelity, auc)


def standings(attempts: Sequence[Attempt]) -> list[Standing]:
    """The best first, by fidelity+ less fidelity−."""
    rows = []
    for method in dict.fromkeys(one.method for one in attempts):
        own = [one for one in attempts if one.method == method]
        done = [one for one in own if one.failure is None]
        rows.append(
            Standing(
                method,
                len(done),
                plus=_mean([one.fidelity.plus for one in done if one.fidelity]),
                minus=_mean([one.fidelity.minus for one in done if one.fidelity]),
                auc=_mean([one.auc for one in done if one.auc is not None]),
                seconds=_mean([one.seconds for one in done]),
                failure=next((one.failure for one in own if one.failure), None),
            )
        )
    return sorted(rows, key=lambda row: np.nan_to_num(row.minus - row.plus, nan=np.inf))


def _edge_auc(graph: Graph, explanation: Explanation) -> float | None:
    """By size of score: a planted motif says that an edge matters, and not which way it argues."""
    from sklearn.metrics import roc_auc_score

    planted = _planted(graph)
    if planted is None or len(np.unique(truth := planted[explanation.edge_rows])) < 2:
        return None
    scores = explanation.edge_scores
    return float(roc_auc_score(truth, np.abs(scores) if explanation.signed else scores))


def _planted(graph: Graph) -> np.ndarray | None:
    table = graph.edge_table
    column = table.column(IN_MOTIF) if IN_MOTIF in table.names else None
    return column.values > 0 if isinstance(column, Numbers) else None


def _mean(values: list[float]) -> float:
    return float(np.mean(values)) if values else np.nan
