"""Each layer's description of one node's update."""

from functools import singledispatch

import numpy as np
import torch
from torch import nn

from engine.models.architectures.cgnn import ContinuousLayer
from engine.models.architectures.cheb import ChebLayer
from engine.models.architectures.gat import GATLayer
from engine.models.architectures.gatv2 import GATv2Layer
from engine.models.architectures.gcn import GCNLayer
from engine.models.architectures.gin import GINLayer
from engine.models.architectures.graphnet import GraphNetBlock
from engine.models.architectures.hgnn import HGNNLayer
from engine.models.architectures.lanczos import LanczosLayer
from engine.models.architectures.mlp import DenseLayer
from engine.models.architectures.mpnn import EdgeConditionedLayer
from engine.models.architectures.rgcn import RGCNLayer
from engine.models.architectures.sage import SAGELayer
from engine.models.architectures.sortpool import AveragingLayer
from engine.models.architectures.spectral import SpectralLayer
from engine.models.architectures.transformer import TransformerLayer
from engine.models.architectures.weave import WeaveModule
from engine.models.attention import AttentionLayer
from engine.models.edge_features import flagged_features
from engine.models.quantities import Given, Quantity, applied, as_array, joined, mapped
from engine.models.update import Receiver, Sender, bias, linear, through


@singledispatch
def spell_out(self: nn.Module, node: Receiver) -> Quantity:
    raise NotImplementedError


@spell_out.register
def _(self: DenseLayer, node: Receiver) -> Quantity:
    return linear(self.linear, node.state)


@spell_out.register
def _(self: GCNLayer, node: Receiver) -> Quantity:
    gathered = node.gather(
        lambda sender: linear(self.conv.lin, sender.state),
        weight="edge weight ÷ √(the two ends’ degrees, self-loops included)",
    )
    return gathered + bias(self.conv.bias)


def spell_merge(self: AttentionLayer, heads: Quantity) -> Quantity:
    if not self._averages:
        return heads
    averaging = np.tile(np.eye(self.width), self.heads) / self.heads
    return mapped("mean", averaging, heads.named("a_i", "the heads, side by side"))


@spell_out.register
def _(self: GATLayer, node: Receiver) -> Quantity:
    heads = node.gather(lambda sender: linear(self.conv.lin, sender.state))
    return spell_merge(self, heads) + bias(self.conv.bias)


@spell_out.register
def _(self: GATv2Layer, node: Receiver) -> Quantity:
    heads = node.gather(
        lambda sender: linear(self.conv.lin_l, sender.state, "1").named("v_j", "sender’s value")
    )
    return spell_merge(self, heads) + bias(self.conv.bias)


@spell_out.register
def _(self: TransformerLayer, node: Receiver) -> Quantity:
    heads = node.gather(
        lambda sender: linear(self.value, sender.state, "V").named("v_j", "sender’s value")
    )
    return spell_merge(self, heads) + linear(self.own, node.state)


@spell_out.register
def _(self: SAGELayer, node: Receiver) -> Quantity:
    gathered = node.gather(lambda sender: sender.state).named("a_i", "aggregate")
    neighbours = mapped("W_1", self.conv.lin_l.weight, gathered)
    return neighbours + linear(self.conv.lin_r, node.state, "2") + bias(self.conv.lin_l.bias)


@spell_out.register
def _(self: GINLayer, node: Receiver) -> Quantity:
    own = Given.of("(1+ε)", "weight of the node’s own state", 1 + self.conv.eps) * node.state
    combined = own + node.gather(lambda sender: sender.state)
    return through(self.conv.nn, combined.named("a_i", "own state plus aggregate"))


@spell_out.register
def _(self: AveragingLayer, node: Receiver) -> Quantity:
    gathered = node.gather(
        lambda sender: linear(self.linear, sender.state),
        weight="edge weight ÷ the receiver’s degree, self-loop included",
    )
    return gathered + bias(self.bias)


@spell_out.register
def _(self: ChebLayer, node: Receiver) -> Quantity:
    """Clenshaw's recurrence, where y^k is the running sum over the degrees from k up."""
    rounds, top = node.passes(self.messages), node.rounds

    def heard(degree: int) -> Quantity:
        sent = rounds[top - degree].given
        return node.gather(
            lambda sender: Given.of(f"y^{degree}_j", "sender’s running sum", sent[sender.slot]),
            weight="−edge weight ÷ √(the two ends’ degrees)",
            round_index=top - degree,
        )

    sums: dict[int, Quantity] = {}
    for degree in range(top, -1, -1):
        running: Quantity = mapped(f"W_{degree}", self.weight[:, degree].t(), node.state)
        if degree < top:
            gathered = heard(degree + 1)
            running += Given.of("2", "Chebyshev’s factor", 2.0) * gathered if degree else gathered
        if degree + 2 in sums:
            running -= sums[degree + 2]
        if degree:
            sums[degree] = running.named(f"y^{degree}_i", f"degree {degree} and up")
            node.note(sums[degree])
    return running + bias(self.bias)


@spell_out.register
def _(self: SpectralLayer, node: Receiver) -> Quantity:
    gain = Given.of("g_0", "learned gain for all frequencies", self.flat_gain)
    filtered = node.passes(self.filtered)[0].output[node.slot]
    waves = Given.of("f_i", "this node’s row of U g(Λ) Uᵀ H W, from the whole graph", filtered)
    return gain * linear(self.linear, node.state) + waves + bias(self.bias)


@spell_out.register
def _(self: LanczosLayer, node: Receiver) -> Quantity:
    """s^k sums the short scales from k up, and each round lowers k by one."""
    rounds = node.passes(self.messages)

    def short_scales(index: int) -> Quantity:
        scale = node.rounds - index

        def carry(sender: Sender) -> Quantity:
            own = mapped(f"W_{scale}", self.short_weight[:, scale - 1].t(), sender.state)
            if index == 0:
                return own
            farther = rounds[index - 1].output[sender.slot]
            return own + Given.of(f"s^{scale + 1}_j", "what the sender has heard", farther)

        weight = "edge weight ÷ √(the two ends’ degrees, self-loops included)"
        title = f"short scale {scale}" + " and up" * (index > 0)
        return node.gather(carry, weight, round_index=index).named(f"s^{scale}_i", title)

    *farther, nearest = map(short_scales, range(node.rounds))
    for quantity in farther:
        node.note(quantity)
    filtered = node.passes(self.long)[0].output[node.slot]
    long = Given.of("ℓ_i", "long scales, from the Lanczos approximation", filtered)
    return nearest + long + bias(self.bias)


@spell_out.register
def _(self: ContinuousLayer, node: Receiver) -> Quantity:
    """The last time step, which takes its slope halfway through."""
    before, halfway = (one.given for one in node.passes(self.messages)[-2:])
    pull = node.gather(
        lambda sender: Given.of("x_j", "state halfway through the step", halfway[sender.slot]),
        weight="α/2 · edge weight ÷ √(the two ends’ degrees)",
        round_index=-1,
    ).named("p_i", "neighbours’ pull")
    slope = pull + Given.of("d_i", "decay", node.passes(self.decay)[-1].output[node.slot])
    slope += linear(self.encoder, node.state).named("E_i", "own source")
    for mixed in node.passes(self.mixed)[-1:]:
        slope += Given.of("m_i", "channel mixing", mixed.output[node.slot])
    step = Given.of("Δt", "time step", 2 * self.options.time / node.rounds)
    earlier = Given.of("y_i", "state one time step before the end", before[node.slot])
    return earlier + step * slope.named("v_i", "rate of change in the last time step")


@spell_out.register
def _(self: RGCNLayer, node: Receiver) -> Quantity:
    def carry(sender: Sender) -> Quantity:
        relation = node.graph.edge_type[sender.arc]
        if self.mixtures is None:
            return mapped("W_r", self.matrices[relation].t(), sender.state)
        matrix = torch.tensordot(self.mixtures[relation], self.matrices, dims=1)
        return mapped("W_r", matrix.t(), sender.state)

    weight = "1 ÷ the number of messages of this relation" if self.aggregation == "mean" else ""
    return node.gather(carry, weight) + linear(self.own, node.state, "0")


@spell_out.register
def _(self: HGNNLayer, node: Receiver) -> Quantity:
    def held_by(hyperedge: Sender) -> Quantity:
        members = node.gather(
            lambda member: linear(self.linear, member.state),
            weight="1 ÷ (the hyperedge’s size · √(the member’s degree))",
            at=hyperedge,
        )
        return members.named("y_e", "a hyperedge, from its members")

    weight = "the hyperedge’s weight ÷ √(the node’s degree)"
    return node.gather(held_by, weight, round_index=1, letter="e") + bias(self.bias)


@spell_out.register
def _(self: EdgeConditionedLayer, node: Receiver) -> Quantity:
    bases = as_array(self.bases.weight.unflatten(0, (-1, self.width)))

    def carry(sender: Sender) -> Quantity:
        edge = Given.of("e_ij", "edge features", node.graph.derive(flagged_features)[sender.arc])
        shares = applied("tanh", linear(self.mixture, edge, "t"))
        node.note(shares.named("t_ij", "the edge’s blend of matrices, Θ"))
        return mapped("Θ_ij", np.tensordot(shares.value, bases, axes=1), sender.state)

    news, own, gru = node.gather(carry).named("a_i", "aggregate"), node.state, self.gru
    for_news, for_own = gru.weight_ih.chunk(3), gru.weight_hh.chunk(3)
    biases = gru.bias_ih.chunk(3), gru.bias_hh.chunk(3)

    def gate(index: int, mark: str, title: str) -> Quantity:
        both = mapped(f"W_{mark}", for_news[index], news) + mapped(f"U_{mark}", for_own[index], own)
        both += bias(biases[0][index] + biases[1][index], f"b_{mark}")
        return applied("sigmoid", both).named(f"{mark}_i", title)

    reset, keep = gate(0, "q", "GRU’s reset gate"), gate(1, "k", "share of the old state kept")
    held = mapped("U", for_own[2], own) + bias(biases[1][2], "b_U")
    heard = mapped("W", for_news[2], news) + bias(biases[0][2]) + reset * held
    candidate = applied("tanh", heard).named("n_i", "candidate")
    return candidate + keep * (own - candidate)


@spell_out.register
def _(self: GraphNetBlock, node: Receiver) -> Quantity:
    assert self.node_update is not None
    width = self.options.width
    own = Given.of("h_i", "state", node.state.value[:width])
    whole = Given.of("u", "global state", node.state.value[width:])
    context = (own, whole) if len(whole.value) else (own,)

    def carry(sender: Sender) -> Quantity:
        if (update := self.edge_update) is None:
            return Given.of("e_ij", "edge state", node.graph.edge_features[sender.arc])
        edge = Given.of("e_ij", "edge state", node.passes(update)[0].given[sender.arc])
        ends = joined(edge, Given.of("h_j", "state", sender.state.value[:width]), *context)
        matrix = torch.cat([update.own.weight, update.sender.weight, update.receiver.weight], 1)
        result = mapped("W_E", matrix, ends) + bias(update.own.bias, "b_E")
        result = result + edge if self.options.residual else result
        return through(self.edge_finish, result).named("e′_ij", "new edge state")

    if self.global_update is not None:
        arcs, nodes, _ = node.passes(self.global_update)[0].given[0].chunk(3)
        means = (
            Given.of("e′_mean", "mean edge state", arcs),
            Given.of("h′_mean", "mean node state", nodes),
        )
        result = linear(self.global_update, joined(*means, whole), "U")
        result = result + whole if self.options.residual else result
        node.note(applied("ReLU", result).named("u′", "new global state"))
    gathered = node.gather(carry).named("a_i", "aggregate")
    from_edges, from_node = self.node_update.from_edges, self.node_update.own
    matrix = torch.cat([from_edges.weight, from_node.weight], dim=1)
    return mapped("W", matrix, joined(gathered, *context)) + bias(from_edges.bias)


@spell_out.register
def _(self: WeaveModule, node: Receiver) -> Quantity:
    to_nodes, to_pairs = self.node_update, self.pair_update
    both_ends = torch.cat([to_pairs.as_first.weight, to_pairs.as_second.weight], dim=1)

    def from_ends(*ends: Quantity) -> Quantity:
        shift = bias(to_pairs.as_first.bias, "b_6")
        return applied("ReLU", mapped("W_6", both_ends, joined(*ends)) + shift)

    def carry(sender: Sender) -> Quantity:
        pair = Given.of("p_ij", "pair state", node.graph.edge_features[sender.arc])
        if node.passes(to_pairs):
            kept = applied("ReLU", linear(to_pairs.own, pair, "5")).named("k_ij", "from the pair")
            ends = from_ends(node.state, sender.state) + from_ends(sender.state, node.state)
            result = linear(to_pairs.join, joined(kept, ends.named("n_ij", "from its ends")), "4")
            result = result + pair if self.options.residual else result
            node.note(through(self.pair_finish, result).named("p′_ij", "new pair state"))
        return applied("ReLU", linear(to_nodes.pair, pair, "3")).named("m_ij", "message")

    own = applied("ReLU", linear(to_nodes.own, node.state, "2")).named("o_i", "from the node")
    return linear(to_nodes.join, joined(own, node.gather(carry).named("a_i", "aggregate")), "1")
