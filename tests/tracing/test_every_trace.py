"""A trace, made on the receptive field alone, holds the whole graph's own numbers."""

import copy
from dataclasses import astuple, replace

import numpy as np
import pytest

from engine.errors import UserError
from engine.models.layer import Layer
from engine.models.sparse import to_dense
from engine.tracing.trace import trace_node
from engine.training.inputs import Inputs
from tests.models.cases import busiest_node, every_case, predictor_of
from tests.samples import CPU

REDUCTIONS = {"sum": np.sum, "mean": np.sum, "max": np.max, "var": np.var}


def trace_of(predictor):
    if predictor.why_no_messages:
        with pytest.raises(UserError):
            trace_node(predictor, busiest_node(predictor.graph))
        pytest.skip("it passes no messages")
    return trace_node(predictor, busiest_node(predictor.graph))


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-5, rtol=1e-4)


def whole_graph_rows(predictor, graph, row):
    """For each layer's call in a plain pass on the whole graph, the node's states and results."""
    network, seen = predictor.network(), []

    def listen(_layer, arguments, result):
        states, tensors = arguments
        if tensors.plain and (slots := tensors.node_rows == row).any():
            seen.append((to_dense(states)[slots].numpy(), result[slots].numpy()))

    for module in network.modules():
        if isinstance(module, Layer):
            module.register_forward_hook(listen)
    inputs = Inputs.encode(graph, predictor.run.encoding, CPU)
    network(to_dense(inputs.features), replace(inputs.graph, plain=True))
    return seen


@every_case
def test_a_local_trace_holds_the_whole_graphs_numbers(case):
    predictor = predictor_of(case)
    trace = trace_of(predictor)
    assert_messages_make_up_the_aggregate(trace)
    assert_states_and_results_are_the_whole_graphs(predictor, trace)
    if predictor.reach is not None:
        assert_the_cut_changes_no_output_and_no_traffic(predictor, trace)


def assert_messages_make_up_the_aggregate(trace):
    assert trace.layers
    for layer in trace.layers:
        if layer.messages:
            values = np.array([message.value for message in layer.messages])
            close(REDUCTIONS[layer.aggregation](values, axis=0), layer.aggregate)


def assert_states_and_results_are_the_whole_graphs(predictor, trace):
    last_rounds = {layer.title.partition(",")[0]: layer for layer in trace.layers}.values()
    seen = whole_graph_rows(predictor, trace.graph, trace.graph.node_row(trace.node))
    for layer, (states, results) in zip(last_rounds, seen, strict=True):
        # In a bag the node has a row in each copy, and the trace shows one.
        slot = np.abs(results - layer.result).max(axis=1).argmin()
        close(layer.result, results[slot])
        close(layer.state, states[np.abs(states - layer.state).max(axis=1).argmin()])


def assert_the_cut_changes_no_output_and_no_traffic(predictor, local):
    uncut = copy.copy(predictor)
    uncut.reach = None
    for layer, whole in zip(local.layers, trace_of(uncut).layers, strict=True):
        close(layer.output, whole.output)
        for part, expected in zip(astuple(layer.traffic), astuple(whole.traffic), strict=True):
            close(part, expected)
        assert set(layer.traffic.source_rows) - {-1} <= set(local.field_rows)
