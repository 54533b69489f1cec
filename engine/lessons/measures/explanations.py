"""Measures of the explanation that the link asks for."""

from engine.errors import UserError
from engine.explain.checks.evidence import Trial
from engine.explain.checks.ranking import best_first
from engine.graphs.generators.motifs import IN_MOTIF
from engine.graphs.record import Graph
from engine.graphs.table import Numbers
from engine.lessons.measures.bench import Bench
from engine.lessons.measures.declaration import Measure, share


@Measure
def verdict(bench: Bench) -> str:
    return bench.assessment.verdict.replace("-", " ")


@share
def explained_probability(bench: Bench) -> float:
    return bench.explanation.prediction


@Measure
def edges_scored(bench: Bench) -> float:
    return len(bench.explanation.edge_rows)


@Measure
def top_in_motif(bench: Bench, count: int) -> float:
    explanation, truth = bench.explanation, bench.shown.edge_table.column(IN_MOTIF)
    assert isinstance(truth, Numbers)
    return truth.values[explanation.edge_rows[best_first(explanation.edge_scores)[:count]]].sum()


@Measure
def random_rankings(bench: Bench) -> float:
    return _trial(bench).random_count


@Measure
def rankings_beaten(bench: Bench) -> float:
    trial = _trial(bench)
    return trial.random_count - trial.better - trial.tied


@Measure
def unaccounted(bench: Bench) -> float:
    gaps = [abs(one.change - one.total - one.absorbed) for one in bench.explanation.checks]
    if not gaps:
        raise UserError("This method's scores are not meant to add up to anything.")
    return max(gaps)


@Measure
def surrogate_fit(bench: Bench) -> float:
    if (fit := bench.explanation.fit) is None:
        raise UserError("This method fits no surrogate.")
    return fit.quality


@Measure
def grown_nodes(bench: Bench) -> float:
    return _grown(bench).node_count


def _grown(bench: Bench) -> Graph:
    if (grown := bench.explanation.grown) is None:
        raise UserError("This method grows no graph. Use method=xgnn.")
    return grown


def _trial(bench: Bench) -> Trial:
    if (trial := bench.assessment.trial_of(bench.assessment.part)) is None:
        raise UserError(bench.assessment.sentence)
    return trial
