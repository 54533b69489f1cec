"""Graph transformer (Shi et al., 2021; position encodings after Dwivedi and Bresson, 2021)."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.utils import softmax

from engine.models.attention import (
    AttentionLayer,
    AttentionOptions,
    attend,
    query_key_products,
)
from engine.models.basis import LowestFrequencies, undirected
from engine.models.declaration import Architecture, Sizes
from engine.models.diffusion import WeightedMessages
from engine.models.dropout import drop
from engine.models.grouping import Grouping
from engine.models.memory import require_room
from engine.models.presets import WORD_COUNTS, usual_presets
from engine.models.quantities import Quantity
from engine.models.sparse import Features, append_columns, project
from engine.models.stack import Stack
from engine.models.tensors import ADDED, GraphTensors
from engine.models.update import Receiver, linear
from engine.options import option

_REMEDY = "Let nodes attend to their neighbours only, or take a smaller graph."


@dataclass(frozen=True)
class TransformerOptions(AttentionOptions):
    scope: Literal["neighbours", "all"] = option(
        "neighbours", "Attend to", "All means every node of the same graph."
    )
    positions: int = option(
        0, "Position encodings", "Laplacian eigenvectors added as features.", low=0, high=64
    )

    def reach(self) -> int | None:
        return None if self.scope == "all" or self.positions else super().reach()


class TransformerLayer(AttentionLayer):
    """h_i' = W h_i + b + Σ_j α_ij v_j, with α_i = softmax_j (q_i · k_j / √width) for each head.

    q, k and v are affine maps of the state, each (nodes, heads, width), and j runs over i's
    neighbours. There is no feed-forward sublayer: the activation stands in for it.
    """

    def __init__(
        self, in_width: int, width: int, is_output: bool, options: AttentionOptions
    ) -> None:
        super().__init__(width, is_output, options)
        self.query, self.key, self.value = (
            nn.Linear(in_width, self.heads * width) for _ in range(3)
        )
        self.own = nn.Linear(in_width, self.width)
        self.messages = WeightedMessages()

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        target, values = graph.edge_index[1], self.split(self.value(states))
        weights = softmax(self.scores(states, graph), target, num_nodes=graph.node_count)
        return self.merge(self.messages(values, graph.edge_index, weights)) + self.own(states)

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        values = self.split(project(states, self.value))
        heads = self._attend(*self._queries_and_keys(states), values, graph)
        return self.merge(heads) + project(states, self.own)

    def scores(self, states: Tensor, graph: GraphTensors) -> Tensor:
        queries, keys = self._queries_and_keys(states)
        source, target = graph.edge_index
        return (queries[target] * keys[source]).sum(dim=-1)

    def spell_out(self, node: Receiver) -> Quantity:
        heads = node.gather(
            lambda sender: linear(self.value, sender.state, "V").named("v_j", "sender’s value")
        )
        return self.spell_merge(heads) + linear(self.own, node.state)

    def _queries_and_keys(self, states: Features) -> tuple[Tensor, Tensor]:
        queries, keys = (self.split(project(states, linear)) for linear in (self.query, self.key))
        return queries * queries.shape[-1] ** -0.5, keys

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, graph: GraphTensors) -> Tensor:
        scores = query_key_products(graph.pattern, queries, keys)
        return attend(graph, graph, scores, values, self.dropout)


class AllPairsLayer(TransformerLayer):
    """As its parent, but j runs over every node of i's graph, i included.

    Each head adds a learned number to the score where an edge leads from j to i, as Graphormer
    does for each distance. Without it, edges would reach the model through positions alone.
    """

    def __init__(
        self, in_width: int, width: int, is_output: bool, options: AttentionOptions
    ) -> None:
        super().__init__(in_width, width, is_output, options)
        self.edge_bonus = nn.Parameter(torch.linspace(4, 0, self.heads))
        # Training keeps a few tables of scores for every layer.
        self._tables = 3 * options.depth

    def wiring(self, graph: GraphTensors) -> GraphTensors:
        if not graph.plain:
            return graph
        self._require_room(graph, 2 * self.query.out_features + 8)
        return graph.derive(_completed)

    def scores(self, states: Tensor, graph: GraphTensors) -> Tensor:
        is_edge = (graph.edge_rows != ADDED).unsqueeze(1)
        return super().scores(states, graph) + is_edge * self.edge_bonus

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, graph: GraphTensors) -> Tensor:
        self._require_room(graph, self.heads * self._tables)
        seats = graph.derive(_Seats)
        scores = seats.seat(queries) @ seats.seat(keys).mT
        scores += seats.offsets
        scores.addcmul_(seats.linked, self.edge_bonus.view(-1, 1, 1))
        weights = drop(scores.softmax(dim=-1), self.dropout, self.training)
        mixed = weights @ seats.seat(drop(values, self.dropout, self.training))
        return mixed.transpose(1, 2)[graph.member, seats.place]

    def _require_room(self, graph: GraphTensors, numbers_a_pair: int) -> None:
        largest = int(torch.bincount(graph.member).max())
        require_room(
            graph.graph_count * largest**2 * numbers_a_pair,
            f"Attention between all pairs of {largest:,} nodes",
            _REMEDY if graph.graph_count == 1 else f"{_REMEDY} A smaller batch may also do.",
        )


class _Seats:
    """A batch's graphs side by side, each padded to the size of the largest."""

    def __init__(self, graph: GraphTensors) -> None:
        groups = Grouping.by(graph.member, graph.graph_count)
        self.member = graph.member
        self.place = groups.order.argsort() - groups.offsets[graph.member]
        size = int(groups.counts.max())
        self.taken = torch.arange(size, device=graph.device) < groups.counts.unsqueeze(1)
        source, target = graph.edge_index[:, graph.edge_rows != ADDED]
        edges = torch.zeros(graph.graph_count, size, size, device=graph.device)
        pairs = (graph.member[target], self.place[target], self.place[source])
        edges = edges.index_put_(pairs, edges.new_ones(()), accumulate=True).unsqueeze(1)
        self.linked = edges.clamp(max=1)
        # Parallel edges each carry a message, and an empty seat carries none.
        self.offsets = edges.clamp(min=1).log().masked_fill(~self.taken[:, None, None], -torch.inf)

    def seat(self, values: Tensor) -> Tensor:
        """From (nodes, heads, width) to (graphs, heads, seats, width)."""
        seated = values.new_zeros(*self.taken.shape, *values.shape[1:])
        return seated.index_put_((self.member, self.place), values).transpose(1, 2)


def _completed(graph: GraphTensors) -> GraphTensors:
    """With an arc added for each ordered pair within a graph that has none."""
    groups = Grouping.by(graph.member, graph.graph_count)
    pairs = torch.stack(groups.of(graph.member))
    codes, given = (arcs[0] * graph.node_count + arcs[1] for arcs in (pairs, graph.edge_index))
    return graph.with_arcs(pairs[:, ~torch.isin(codes, given)])


class Transformer(Stack):
    """Position encodings are each component's lowest eigenvectors after the first, times √size.

    They are the exception to equivariance: a repeated eigenvalue's basis, and the sign of a vector
    that a symmetry mirrors, depend on the order of the nodes. Like features made from degrees,
    they follow a deleted edge but not an explainer's scale.
    """

    def __init__(self, options: TransformerOptions, sizes: Sizes) -> None:
        layer = AllPairsLayer if options.scope == "all" else TransformerLayer
        widened = replace(sizes, features=sizes.features + options.positions)
        super().__init__(partial(layer, options=options), options, widened)
        self.positions = options.positions

    def node_states(self, features: Features, graph: GraphTensors) -> list[Tensor]:
        if self.positions:
            features = append_columns(features, graph.derive(_Positions(self.positions)))
        return super().node_states(features, graph)


@dataclass(frozen=True)
class _Positions:
    count: int

    def __call__(self, graph: GraphTensors) -> Tensor:
        unweighted = replace(graph, edge_weight=torch.ones_like(graph.edge_weight))
        spectrum = LowestFrequencies(self.count + 1)(undirected(unweighted))
        sizes = torch.bincount(spectrum.component)[spectrum.component]
        vectors = spectrum.vectors[:, 1:] * sizes.sqrt().unsqueeze(1)
        return functional.pad(vectors, (0, self.count - vectors.shape[1]))


def _rule(options: TransformerOptions) -> str:
    senders, bonus = (r"j \in N(i)", "") if options.scope == "neighbours" else ("j", " + c A_{ij}")
    lines = [
        rf"h_i' &= \sigma\Big(W h_i + \sum_{{{senders}}} \alpha_{{ij}} W_V h_j + b\Big)",
        rf"\alpha_{{ij}} &\propto \exp\Big(\frac{{W_Q h_i \cdot W_K h_j}}{{\sqrt d}}{bonus}\Big)",
    ]
    if options.positions:
        lines.append(r"h_i^{(0)} &= [\,x_i \,\|\, u_1(i), \dots, u_k(i)\,]")
    return r"\begin{aligned} " + r" \\ ".join(lines) + r" \end{aligned}"


def _describe(options: TransformerOptions) -> str:
    if options.scope == "all":
        return "Each node attends to every node of its graph, with a learned bonus for neighbours."
    return "Each node attends to its neighbours."


TRANSFORMER = Architecture(
    name="transformer",
    title="Graph transformer",
    rule=_rule(TransformerOptions()),
    variant_rule=_rule,
    describe=_describe,
    when_to_use="When a node should pick whom to listen to by content, even beyond its neighbours.",
    options=TransformerOptions,
    build=Transformer,
    reach=TransformerOptions.reach,
    uses=frozenset({"edges", "direction"}),
    presets=usual_presets({**WORD_COUNTS, "attention_dropout": 0.5}, counts_neighbours=False),
)
