"""Measures of what a trained model does on its way to an answer."""

import numpy as np
import torch

from engine.errors import UserError
from engine.figures.embeddings import smoothing
from engine.graphs.arrays import Ints
from engine.graphs.record import Part
from engine.lessons.measures.bench import Bench
from engine.lessons.measures.declaration import Measure
from engine.lessons.measures.structure import hops_from
from engine.models.sparse import to_dense
from engine.tracing.recorder import record
from engine.tracing.trace import Message, trace_node
from engine.training.sample_story import sample_story
from engine.training.target import Target

_BATCHES = 30


@Measure
def nodes_heard(bench: Bench, node: str) -> float:
    return len(_heard(bench, node))


@Measure
def farthest_heard(bench: Bench, node: str) -> float:
    hops = hops_from(bench, node)[_heard(bench, node)]
    return hops[np.isfinite(hops)].max(initial=0)


@Measure
def messages(bench: Bench, node: str) -> float:
    return len(_messages(bench, node))


@Measure
def coefficient(bench: Bench, sender: str, receiver: str) -> float:
    return sum(one.coefficients[0] for one in _messages(bench, receiver) if one.source == sender)


@Measure
def coefficient_sum(bench: Bench, node: str) -> float:
    return sum(one.coefficients[0] for one in _messages(bench, node))


@Measure
def averaged_energy(bench: Bench, rounds: int) -> float:
    if rounds not in smoothing.ROUNDS:
        raise UserError(f"Choose the rounds from: {', '.join(map(str, smoothing.ROUNDS))}.")
    everyone = np.arange(bench.shown.node_count)
    depths = smoothing.averaging_job(bench.run, bench.shown, everyone, lambda share: None)
    return depths[smoothing.ROUNDS.index(rounds)].energy


@Measure
def nodes_kept(bench: Bench, level: int) -> float:
    everyone = np.arange(bench.shown.node_count)
    inputs = bench.predictor.field_round(bench.shown, everyone).inputs
    calls = record(bench.predictor.network(), inputs)
    kept = [call.kept_rows for call in calls if call.kept_rows is not None]
    if not 1 <= level <= len(kept):
        raise UserError(f"This model drops nodes {len(kept)} times, so it has no level {level}.")
    return len(kept[level - 1])


@Measure
def batch_size(bench: Bench, sampler: str, seeds: int, fan_out: int) -> float:
    return round(np.mean([len(batch) for batch in _batches(bench, sampler, seeds, fan_out)]))


@Measure
def batch_degree(bench: Bench, sampler: str, seeds: int) -> float:
    return bench.shown.degrees[np.concatenate(_batches(bench, sampler, seeds, 1))].mean()


def _heard(bench: Bench, node: str) -> Ints:
    """The nodes whose features move this node's outputs, by the gradient on the whole graph."""
    predictor, graph = bench.predictor, bench.shown
    if predictor.task.name != "node" or predictor.is_lookup:
        raise UserError("This measure needs a model that passes messages, on the node task.")
    inputs = predictor.field_round(graph, np.arange(graph.node_count)).inputs
    features = to_dense(inputs.features).clone().requires_grad_()
    outputs = predictor.network()(features, inputs.graph)[graph.node_row(node)]
    (gradient,) = torch.autograd.grad(outputs.square().sum(), features)
    return np.flatnonzero(gradient.abs().sum(dim=1).numpy())


def _messages(bench: Bench, node: str) -> tuple[Message, ...]:
    return trace_node(bench.predictor, Target(node, graph=bench.member)).layers[0].messages


def _batches(bench: Bench, sampler: str, seeds: int, fan_out: int) -> list[Ints]:
    run, hops = bench.run, bench.predictor.reach
    if run.settings.task != "node" or bench.member or hops is None or min(seeds, fan_out) < 1:
        raise UserError("Batches need seeds, and a model of limited reach on one graph's nodes.")
    stories = (
        sample_story(run.graph, sampler, run.split == Part.TRAIN, seeds, hops, fan_out, draw)
        for draw in range(_BATCHES)
    )
    return [np.unique(np.concatenate([one.node_rows for one in story.steps])) for story in stories]
