"""A trace, made on the receptive field alone, holds the whole graph's own numbers."""

from dataclasses import astuple

import numpy as np
import pytest

from engine.errors import UserError
from engine.tracing.recorder import record
from engine.tracing.rounds import rounds_of
from engine.tracing.trace import trace_node
from engine.tracing.traffic import traffic_of
from engine.training.inputs import Inputs
from tests.models.cases import busiest_node, every_case, predictor_of
from tests.samples import CPU

REDUCTIONS = {"sum": np.sum, "mean": np.sum, "max": np.max, "var": np.var}


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-5, rtol=1e-4)


@every_case
def test_a_local_trace_holds_the_whole_graphs_numbers(case):
    predictor = predictor_of(case)
    target = busiest_node(predictor.graph)
    if predictor.why_no_messages:
        with pytest.raises(UserError, match="passes no messages"):
            trace_node(predictor, target)
        return
    layers, graph = trace_node(predictor, target).layers, target.holder(predictor.graph)
    row = graph.node_row(target.node)
    whole = record(predictor.network(), Inputs.encode(graph, predictor.run.encoding, CPU))
    assert_messages_make_up_the_aggregate(layers)
    assert_results_are_the_whole_graphs(layers, whole, row)
    if predictor.reach is not None:
        cut = record(predictor.network(), predictor.field_round(graph, np.array([row])).inputs)
        assert_the_same_messages_are_needed(cut, whole, row)


def assert_messages_make_up_the_aggregate(layers):
    assert layers
    for layer in layers:
        if layer.messages:
            values = np.array([message.value for message in layer.messages])
            close(REDUCTIONS[layer.aggregation](values, axis=0), layer.aggregate)


def assert_results_are_the_whole_graphs(layers, whole, row):
    last_rounds = {layer.title.partition(",")[0]: layer for layer in layers}.values()
    calls = [call for call in whole if row in call.graph.node_rows]
    for layer, call in zip(last_rounds, calls, strict=True):
        # In a bag the node has a row in each copy, and the trace shows one.
        slots = np.flatnonzero(call.graph.node_rows == row)
        slot = slots[np.abs(call.result.numpy()[slots] - layer.result).max(axis=1).argmin()]
        close(layer.result, call.result[slot])
        close(layer.output, call.output[slot])


def assert_the_same_messages_are_needed(cut, whole, row):
    for pair in zip(rounds_of(cut, row, None), rounds_of(whole, row, None), strict=True):
        if pair[0].exchange is not None:
            both = (astuple(traffic_of(one.call, one.exchange, one.needed_arcs)) for one in pair)
            for part, expected in zip(*both, strict=True):
                close(part, expected)
