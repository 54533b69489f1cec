"""Each layer's description of one node's update."""

from functools import singledispatch

import numpy as np

from engine.models.architectures.gat import GATLayer
from engine.models.architectures.gcn import GCNLayer
from engine.models.architectures.gin import GINLayer
from engine.models.architectures.mlp import DenseLayer
from engine.models.architectures.sage import SAGELayer
from engine.models.layer import Layer
from engine.models.quantities import Given, Quantity, mapped
from engine.models.update import Receiver, bias, linear, through


@singledispatch
def describe(self: Layer, node: Receiver) -> Quantity:
    gathered = [node.gather("m_j", "coefficient", index) for index in range(node.rounds)]
    value = Given.of("", "", node.output_of(self)[node.slot]).value
    parts = [one.named(f"a^{n}_i", "aggregate") for n, one in enumerate(gathered[-3:], 1)]
    return Quantity(value=value, terms=(node.state, *parts))


@describe.register
def _(self: DenseLayer, node: Receiver) -> Quantity:
    return linear(self.linear, node.state)


@describe.register
def _(self: GCNLayer, node: Receiver) -> Quantity:
    gathered = node.gather(
        lambda sender: linear(self.conv.lin, sender.state),
        weight="edge weight ÷ √(the two ends' degrees, self-loops included)",
    )
    return gathered + bias(self.conv.bias)


@describe.register
def _(self: GATLayer, node: Receiver) -> Quantity:
    heads = node.gather(lambda sender: linear(self.conv.lin, sender.state))
    if self._averages:
        averaging = np.tile(np.eye(self.width), self.heads) / self.heads
        heads = mapped("mean", averaging, heads.named("a_i", "the heads, side by side"))
    return heads + bias(self.conv.bias)


@describe.register
def _(self: SAGELayer, node: Receiver) -> Quantity:
    gathered = node.gather(lambda sender: sender.state).named("a_i", "aggregate")
    return linear(self.conv.lin_l, gathered, "1") + linear(self.conv.lin_r, node.state, "2")


@describe.register
def _(self: GINLayer, node: Receiver) -> Quantity:
    own = Given.of("(1+ε)", "weight of the node's own state", 1 + self.conv.eps) * node.state
    combined = own + node.gather(lambda sender: sender.state)
    return through(self.conv.nn, combined.named("a_i", "own state plus aggregate"))
