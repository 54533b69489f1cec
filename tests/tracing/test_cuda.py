"""Tracing on a CUDA device, held against the CPU."""

import numpy as np
import pytest
import torch

from engine.tracing.attention import attention_layers
from engine.tracing.filters import is_filter, learned_filter
from engine.tracing.states import layer_states
from engine.tracing.trace import trace_node
from engine.training.predictor import Predictor
from tests.models.cases import busiest_node, every_model, predictor_of

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device"),
]


def traced_numbers(run, device):
    target = busiest_node(run.graph)
    graph = target.holder(run.graph)
    predictor, rows = Predictor(run, graph, device), np.arange(graph.node_count)
    yield from (states.values for states in layer_states(predictor, rows))
    if predictor.why_no_messages:
        return
    for layer in trace_node(Predictor(run, device=device), target).layers:
        yield from (layer.aggregate, layer.output, *(one.coefficients for one in layer.messages))
    for layer in attention_layers(predictor, predictor.field_round(graph, rows)):
        yield from (layer.scores, layer.weights, layer.fixed)
    if is_filter(run.settings):
        found = learned_filter(predictor, 0, 0)
        yield from (found.gains, found.footprint)


@every_model
def test_a_trace_on_cuda_is_the_trace_on_the_cpu(case):
    run = predictor_of(case).run
    both = (traced_numbers(run, device) for device in ("cuda", "cpu"))
    for found, expected in zip(*both, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4, rtol=1e-3)
