"""What the pooling networks share: their blocks, and ranking the nodes of each graph."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from engine.models.grouping import Grouping
from engine.models.layer import Layer
from engine.models.stack import Block, Normalisation, normaliser
from engine.models.tensors import GraphTensors
from engine.options import Options, option


@dataclass(frozen=True)
class PoolingOptions(Options):
    depth: int = option(3, "Layers", low=1, high=32)
    width: int = option(32, "Width", "Numbers in each node's hidden state.", low=1, high=1024)
    dropout: float = option(0.3, "Dropout", "In the head, in training.", low=0, high=0.95)
    input_dropout: float = option(0.0, "Input dropout", low=0, high=0.95, rare=True)
    normalisation: Normalisation = option("none", "Normalisation", rare=True)
    residual: bool = option(False, "Residual links", "From the second layer on.", rare=True)


class Selection(nn.Module):
    """`forward(scores, graph)` gives the nodes that a pooling step keeps. A trace reports them."""


def ranked(scores: Tensor, graph: GraphTensors) -> tuple[Tensor, Grouping]:
    """The nodes graph by graph, highest score first, and where each graph's begin."""
    by_score = scores.detach().argsort(descending=True, stable=True)
    members = Grouping.by(graph.member[by_score], graph.graph_count)
    return by_score[members.order], members


def places(members: Grouping) -> Tensor:
    """For items in their grouped order, each one's position within its group."""
    starts = members.offsets.index_select(0, members.groups)
    return torch.arange(len(starts), device=starts.device) - starts


def blocks_of(
    make_layer: Callable[[int, int], Layer],
    in_width: int,
    options: PoolingOptions,
    activation: Callable[[], nn.Module] = nn.ReLU,
) -> list[Block]:
    """`depth` blocks of one width."""
    width, blocks = options.width, []
    for index in range(options.depth):
        finish = nn.Sequential(normaliser(options.normalisation, width), activation())
        layer = make_layer(width if index else in_width, width)
        shortcut = nn.Identity() if options.residual and index else None
        blocks.append(Block(layer, 0.0 if index else options.input_dropout, shortcut, finish))
    return blocks
