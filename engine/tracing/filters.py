"""A trained layer as a filter: its gain at each frequency, and its response round one node."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from numpy.polynomial import chebyshev
from scipy import sparse
from torch import Tensor

from engine.graphs.arrays import Floats, Ints
from engine.models.architectures.ada_lanczos import TridiagonalFilter
from engine.models.architectures.cgnn import ContinuousLayer
from engine.models.architectures.cheb import ChebLayer
from engine.models.architectures.gcn import GCNLayer
from engine.models.architectures.lanczos import LanczosLayer
from engine.models.architectures.spectral import SpectralLayer
from engine.models.layer import Layer
from engine.models.tensors import GraphTensors
from engine.training.predictor import Predictor
from engine.training.run import Settings

_FILTERING_MODELS = ("gcn", "cheb", "spectral", "lanczos", "ada-lanczos", "cgnn", "cgnn-mixing")
_MOST_CURVES = 6


@dataclass(frozen=True, eq=False)
class LearnedFilter:
    """The layer's strongest paths from an input channel to an output channel, strongest first."""

    frequencies: Floats
    gains: Floats
    """Shape (paths, frequencies)."""
    channels: Ints
    """Shape (paths, 2): the input, then the output."""
    footprint: Floats
    """What the layer adds to the first path's output at each node, for an input of 1 at one."""
    adjacency: sparse.csr_array
    """Of the graph whose normalised Laplacian the layer filters, with the loops that it adds."""
    note: str


def is_filter(settings: Settings) -> bool:
    """Whether each layer is linear in its input, and a function of the Laplacian."""
    options = settings.options
    linear = options.get("aggregation", "sum") == "sum" and not options["line_graph"]
    return linear and settings.model in _FILTERING_MODELS


def learned_filter(predictor: Predictor, index: int, row: int) -> LearnedFilter:
    layer, in_width, graph = _layer_calls(predictor)[index]
    frequencies = torch.linspace(0, 2**0.5, 161, device=predictor.device).square()
    gains, loop_weight, note = response(layer, frequencies)
    strength = gains.square().mean(dim=0)
    outputs = strength.amax(dim=0).argsort(descending=True, stable=True)[:_MOST_CURVES]
    inputs = strength.argmax(dim=0)[outputs]
    silence = frequencies.new_zeros(graph.node_count, in_width)
    impulse = silence.clone()
    impulse[row, inputs[0]] = 1
    footprint = (layer(impulse, graph) - layer(silence, graph))[:, outputs[0]]
    return LearnedFilter(
        frequencies.cpu().numpy(),
        gains[:, inputs, outputs].t().cpu().numpy(),
        torch.stack([inputs, outputs], dim=1).cpu().numpy(),
        footprint[: predictor.graph.node_count].cpu().numpy(),
        _adjacency(
            graph.looped if isinstance(layer, GCNLayer) else layer.wiring(graph), loop_weight
        ),
        note,
    )


def response(layer: Layer, frequencies: Tensor) -> tuple[Tensor, float, str]:
    """Gains of shape (frequencies, in, out), the weight of any loops that the layer adds on top
    of its wiring, and what the gains leave out."""
    match layer:
        case GCNLayer():
            note = "A GCN learns only a factor for each path: the shape 1 − λ is fixed."
            return torch.einsum("f,oi->fio", 1 - frequencies, layer.conv.lin.weight), 0, note
        case ChebLayer():
            terms = chebyshev.chebvander(frequencies.cpu().numpy() - 1, layer.weight.shape[1] - 1)
            return torch.einsum("fk,iko->fio", frequencies.new_tensor(terms), layer.weight), 0, ""
        case SpectralLayer():
            curves = layer.bands(frequencies) @ layer.band_gains + layer.flat_gain
            kept = layer.eigenbasis.options.eigenvectors
            note = f"The curves act on a component’s {kept} lowest frequencies; the rest pass flat."
            return torch.einsum("fo,oi->fio", curves, layer.linear.weight), 0, note
        case LanczosLayer():
            return _lanczos_response(layer, 1 - frequencies)
        case ContinuousLayer():
            return _continuous_response(layer, frequencies)
    raise TypeError(f"{type(layer).__name__} is no filter")


def _lanczos_response(layer: LanczosLayer, values: Tensor) -> tuple[Tensor, float, str]:
    short = values.unsqueeze(1) ** values.new_tensor(range(1, layer.short_weight.shape[1] + 1))
    note = "Long scales act through the Lanczos approximation."
    long = layer.long_filter.gains(values)
    if isinstance(layer.long_filter, TridiagonalFilter):
        long = values.unsqueeze(1) ** values.new_tensor(layer.long_filter.scales)
        note += " Their MLP is no function of λ: the footprint has it, and the curves do not."
    weight = torch.cat([layer.short_weight, layer.long_weight], dim=1)
    return torch.einsum("fk,iko->fio", torch.cat([short, long], dim=1), weight), 0, note


def _continuous_response(layer: ContinuousLayer, frequencies: Tensor) -> tuple[Tensor, float, str]:
    """The layer's own midpoint rule, on one frequency at a time."""
    options, half_rate = layer.options, layer.rate / 2
    follows_code = options.equation == "code"
    decay = -half_rate * frequencies if follows_code else half_rate * (2 - frequencies) - 1
    source = torch.eye(layer.width, device=frequencies.device)
    mixing = 0 * source if layer.mixing is None else layer.mixing()
    state, stride = source.repeat(len(frequencies), 1, 1), options.time / options.steps

    def slope(point: Tensor) -> Tensor:
        return decay.view(-1, 1, 1) * point + source + point @ mixing

    for _ in range(options.steps):
        state = state + stride * slope(state + stride / 2 * slope(state))
    return layer.encoder.weight.t() @ state, options.loop_weight * follows_code, ""


def _layer_calls(predictor: Predictor) -> list[tuple[Layer, int, GraphTensors]]:
    """Each layer, with the width and the graph that a forward pass hands it."""
    network, calls = predictor.network(), []
    inputs = predictor.field_round(predictor.graph, np.arange(predictor.graph.node_count)).inputs
    hooks = [
        module.register_forward_pre_hook(
            lambda layer, given: calls.append((layer, given[0].shape[1], given[1]))
        )
        for module in network.modules()
        if isinstance(module, Layer)
    ]
    network(inputs.features, inputs.graph)
    for hook in hooks:
        hook.remove()
    return calls


def _adjacency(graph: GraphTensors, loop_weight: float) -> sparse.csr_array:
    entries = (graph.edge_weight.double().cpu().numpy(), tuple(graph.edge_index.cpu().numpy()))
    arcs = sparse.csr_array(entries, shape=(graph.node_count,) * 2)
    return sparse.csr_array((arcs + arcs.T) / 2 + loop_weight * sparse.eye_array(graph.node_count))
