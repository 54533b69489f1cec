"""The general network, of which most architectures are a short configuration."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch_geometric.nn import BatchNorm

from engine.models.aggregation import Readout, read_out
from engine.models.declaration import Sizes
from engine.models.dropout import drop, drop_features
from engine.models.layer import Layer
from engine.models.sparse import Features, append_zero_rows, project, take_rows
from engine.models.tensors import GraphTensors
from engine.options import Options, option

Normalisation = Literal["none", "batch", "layer"]
LayerFactory = Callable[[int, int, bool], Layer]
"""Takes the input width, the width asked for, and whether the layer gives the final outputs."""


@dataclass(frozen=True)
class LayerOptions(Options):
    depth: int = option(2, "Layers", low=1, high=32)
    width: int = option(32, "Width", "Numbers in each node's hidden state.", low=1, high=1024)
    dropout: float = option(0.3, "Dropout", "On hidden states, in training.", low=0, high=0.95)
    input_dropout: float = option(0.0, "Input dropout", low=0, high=0.95, rare=True)
    normalisation: Normalisation = option("none", "Normalisation", rare=True)
    residual: bool = option(
        False, "Residual links", "Add each layer's input to its output.", rare=True
    )
    head: Literal["none", "last", "all"] = option(
        "none",
        "Linear head",
        "Read the output from the last layer's state, or from all layers' states side by side. "
        "With none, the last layer gives a node's output itself.",
        rare=True,
    )
    readout: Readout = option("sum", "Readout", "How a graph's nodes become one vector.", rare=True)

    def reach(self) -> int | None:
        return self.depth


@dataclass(frozen=True)
class StackOptions(LayerOptions):
    master_node: bool = option(
        False, "Master node", "One more node, joined to all others.", rare=True
    )

    def reach(self) -> int | None:
        return None if self.master_node else self.depth


def normaliser(kind: Normalisation, width: int) -> nn.Module:
    if kind == "batch":
        return BatchNorm(width, allow_single_element=True)
    return nn.LayerNorm(width) if kind == "layer" else nn.Identity()


def glorot_blocks(in_width: int, blocks: int, width: int) -> nn.Parameter:
    """Weight matrices whose results are added, as one of shape (in, blocks, width)."""
    bound = (6 / (in_width + width)) ** 0.5
    return nn.Parameter(torch.empty(in_width, blocks, width).uniform_(-bound, bound))


class Block(nn.Module):
    """A layer with what surrounds it: dropout before; residual link, norm and activation after."""

    def __init__(
        self,
        layer: Layer,
        dropout: float = 0.0,
        shortcut: nn.Module | None = None,
        finish: nn.Module | None = None,
    ) -> None:
        super().__init__()
        self.layer = layer
        self.dropout = dropout
        self.shortcut = shortcut
        self.finish = finish or nn.Identity()

    def forward(self, states: Features, graph: GraphTensors, rows: Tensor | None = None) -> Tensor:
        """The next states of all nodes, or of those in `rows`."""
        states = drop_features(states, self.dropout, self.training)
        updated = self.layer(states, graph) if rows is None else self.layer.at(rows, states, graph)
        if self.shortcut is not None:
            own = states if rows is None else take_rows(states, rows)
            updated = updated + project(own, self.shortcut)
        return self.finish(updated)


class Stack(nn.Module):
    """Blocks one after another, then a readout for graphs, then a linear head if there is one."""

    def __init__(
        self,
        make_layer: LayerFactory,
        options: LayerOptions,
        sizes: Sizes,
        activation: Callable[[], nn.Module] = nn.ReLU,
    ) -> None:
        super().__init__()
        self.options = options
        self.per_graph = sizes.per_graph
        self.master_node = isinstance(options, StackOptions) and options.master_node
        has_head = sizes.per_graph or options.head != "none"
        self.blocks = nn.ModuleList()
        widths = [sizes.features]
        for index in range(options.depth):
            dropout = options.dropout if index else options.input_dropout
            if index == options.depth - 1 and not has_head:
                self.blocks.append(Block(make_layer(widths[-1], sizes.outputs, True), dropout))
                break
            layer = make_layer(widths[-1], options.width, False)
            shortcut = _shortcut(widths[-1], layer.width, index == 0) if options.residual else None
            finish = nn.Sequential(normaliser(options.normalisation, layer.width), activation())
            self.blocks.append(Block(layer, dropout, shortcut, finish))
            widths.append(layer.width)
        read_width = sum(widths[1:]) if options.head == "all" else widths[-1]
        self.head = nn.Linear(read_width, sizes.outputs) if has_head else None

    @property
    def is_local(self) -> bool:
        """Whether, also in training, a node hears of others by messages alone."""
        return type(self) is Stack and self.options.normalisation != "batch"

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        read = self.node_states(features, graph)
        if self.per_graph:
            read = [read_out(states, graph, self.options.readout) for states in read]
        return self.outputs_from(read)

    def outputs_from(self, read: list[Tensor]) -> Tensor:
        states = torch.cat(read, dim=1) if len(read) > 1 else read[0]
        if self.head is None:
            return states
        return self.head(drop(states, self.options.dropout, self.training))

    def node_states(self, features: Features, graph: GraphTensors) -> list[Tensor]:
        """Those of each layer that the output is read from."""
        node_count = graph.node_count
        if self.master_node:
            features, graph = append_zero_rows(features, graph.graph_count), graph.with_master
        history = []
        for block in self.blocks:
            features = block(features, graph)
            history.append(features)
        read = history if self.options.head == "all" else history[-1:]
        return [states[:node_count] for states in read] if self.master_node else read


def _shortcut(in_width: int, out_width: int, first: bool) -> nn.Module:
    # The first block's input may be sparse, which only a linear map can take.
    if in_width == out_width and not first:
        return nn.Identity()
    return nn.Linear(in_width, out_width, bias=False)
