"""Graph network, with edge, node and global updates (Battaglia et al., 2018)."""

from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from engine.models.aggregation import read_out
from engine.models.coding import CodedOptions, Decoder, Encoder, finisher
from engine.models.declaration import Architecture, Sizes
from engine.models.dropout import drop
from engine.models.edge_features import EDGE_INPUTS, flagged_features
from engine.models.layer import Layer, Relay, scaled
from engine.models.memory import require_room_on_arcs
from engine.models.quantities import Given, Quantity, applied, joined, mapped
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.models.update import Receiver, Sender, bias, linear, through
from engine.options import option


@dataclass(frozen=True)
class GraphNetOptions(CodedOptions):
    update_edges: bool = option(True, "Update edges", "From their two ends.")
    update_nodes: bool = option(True, "Update nodes", "From the edges that reach them.")
    update_global: bool = option(True, "Update a global state", "All nodes and edges read it.")
    reads: Literal["both", "nodes", "edges"] = option(
        "both", "Features read", "Leave one kind out to see what the other can predict alone."
    )

    def reach(self) -> int | None:
        if self.update_global:
            return None
        return self.depth if self.update_edges and self.update_nodes else 1


class EdgeUpdate(nn.Module):
    """e_ij' = W [e_ij ‖ h_i ‖ h_j ‖ u] + b. The nodes' share is worked out once for each node."""

    def __init__(self, context_width: int, width: int) -> None:
        super().__init__()
        self.own = nn.Linear(width, width)
        self.receiver = nn.Linear(context_width, width, bias=False)
        self.sender = nn.Linear(width, width, bias=False)

    def forward(self, arcs: Tensor, context: Tensor, graph: GraphTensors) -> Tensor:
        source, target = graph.edge_index
        sent = self.sender(context[:, : self.sender.in_features]).index_select(0, source)
        return self.own(arcs) + self.receiver(context).index_select(0, target) + sent


class NodeUpdate(Layer):
    """h_i' = W₁ AGG_j e_ij + b + W₂ [h_i ‖ u]. The graph's `edge_features` hold the edge states."""

    def __init__(self, context_width: int, options: GraphNetOptions) -> None:
        super().__init__(options.width)
        self.lag = 0 if options.update_edges else options.depth
        self.relay = Relay(options.aggregation)
        self.from_edges = nn.Linear(options.width, options.width)
        self.own = nn.Linear(context_width, options.width, bias=False)

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        aggregate = self.relay(graph.edge_features, graph.edge_index, graph.node_count)
        return self.from_edges(aggregate) + self.own(states)


class GraphNetBlock(nn.Module):
    """Updates edges, then nodes, then the global state. Each φ is a linear map and a ReLU.

    States have shapes (arcs, width), (nodes, width) and (graphs, width), or (graphs, 0) with no
    global update. That update takes means where the paper sums, so that it suits any size of graph.
    """

    def __init__(self, options: GraphNetOptions, update_nodes: bool, update_global: bool) -> None:
        super().__init__()
        self.options, width = options, options.width
        context_width = width * (2 if options.update_global else 1)
        self.edge_update = self.node_update = self.global_update = None
        if options.update_edges:
            self.edge_update, self.edge_finish = EdgeUpdate(context_width, width), finisher(options)
        if update_nodes:
            self.node_update, self.node_finish = (
                NodeUpdate(context_width, options),
                finisher(options),
            )
        if update_global:
            self.global_update = nn.Linear(3 * width, width)

    def forward(
        self, arcs: Tensor, nodes: Tensor, whole: Tensor, graph: GraphTensors
    ) -> tuple[Tensor, Tensor, Tensor]:
        residual = self.options.residual
        dropped = drop(nodes, self.options.dropout, self.training)
        context = torch.cat([dropped, whole.index_select(0, graph.member)], dim=1)
        if self.edge_update is not None:
            result = self.edge_update(arcs, context, graph)
            arcs = self.edge_finish(result, arcs if residual else None)
        if self.node_update is not None:
            result = self.node_update(context, replace(graph, edge_features=arcs))
            nodes = self.node_finish(result, nodes if residual else None)
        if self.global_update is not None:
            of_arc = graph.member[graph.edge_index[1]]
            arc_means = scatter(scaled(arcs, graph), of_arc, 0, graph.graph_count, "mean")
            means = torch.cat([arc_means, read_out(nodes, graph, "mean"), whole], dim=1)
            whole = (self.global_update(means) + (whole if residual else 0)).relu()
        return arcs, nodes, whole

    def spell_out(self, node: Receiver) -> Quantity:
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


class GraphNet(nn.Module):
    """Encoders, blocks, and a decoder. An undirected edge has a state for each direction.

    With node updates off, nodes still pool their edges once, in the last block, to be read.
    """

    def __init__(self, options: GraphNetOptions, sizes: Sizes) -> None:
        super().__init__()
        self.options, self.per_graph, self.edge_width = options, sizes.per_graph, options.width
        self.node_encoder = None if options.reads == "edges" else Encoder(sizes.features, options)
        self.edge_encoder = nn.Linear(sizes.edge_features + 1, options.width)
        self.blocks = nn.ModuleList(
            GraphNetBlock(
                options,
                update_nodes=options.update_nodes or is_last,
                update_global=options.update_global and (sizes.per_graph or not is_last),
            )
            for is_last in (index == options.depth - 1 for index in range(options.depth))
        )
        self.global_width = options.width if options.update_global else 0
        read_width = options.read_width + (self.global_width if sizes.per_graph else 0)
        self.decoder = Decoder(read_width, sizes.outputs, options)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        return self.forward_with_edges(features, graph)[0]

    def forward_with_edges(self, features: Features, graph: GraphTensors) -> tuple[Tensor, Tensor]:
        arcs, nodes = self._encode(features, graph)
        whole, history = nodes.new_zeros(graph.graph_count, self.global_width), []
        for block in self.blocks:
            arcs, nodes, whole = block(arcs, nodes, whole, graph)
            history.append(nodes)
        vectors = self.options.read_from(history)
        if self.per_graph:
            vectors = torch.cat([read_out(vectors, graph, self.options.readout), whole], dim=1)
        return self.decoder(vectors), arcs

    def _encode(self, features: Features, graph: GraphTensors) -> tuple[Tensor, Tensor]:
        require_room_on_arcs(graph.arc_count, self.edge_width)
        given = graph.derive(flagged_features)
        arcs = self.edge_encoder(0 * given if self.options.reads == "nodes" else given).relu()
        if self.node_encoder is None:
            return arcs, arcs.new_zeros(graph.node_count, self.options.width)
        return arcs, self.node_encoder(features)


def _rule(options: GraphNetOptions) -> str:
    whole = ", u" if options.update_global else ""
    edge = "e_{ij}'" if options.update_edges else "e_{ij}"
    node = "h_i'" if options.update_nodes else "h_i"
    new_node = "h_i'" if options.update_nodes else r"h_i^{\mathrm{last}}"
    lines = [rf"{new_node} &= \phi_v\big(\operatorname*{{AGG}}_j {edge}, h_i{whole}\big)"]
    if options.update_edges:
        lines.insert(0, rf"e_{{ij}}' &= \phi_e(e_{{ij}}, h_i, h_j{whole})")
    if options.update_global:
        lines.append(rf"u' &= \phi_u\big(\overline{{{edge}}}, \overline{{{node}}}, u\big)")
    return r"\begin{aligned} " + r" \\ ".join(lines) + r" \end{aligned}"


def _describe(options: GraphNetOptions) -> str | None:
    remarks = {
        "Node features are left out.": options.reads == "edges",
        "Edge features, types and weights are left out.": options.reads == "nodes",
        "Edges keep their first states, so they carry nothing from node to node.": (
            not options.update_edges
        ),
        "Nodes keep their first states, and pool their edges once at the end.": (
            not options.update_nodes
        ),
    }
    return " ".join(remark for remark, holds in remarks.items() if holds) or None


GRAPHNET = Architecture(
    name="graphnet",
    title="Graph network",
    rule=_rule(GraphNetOptions()),
    variant_rule=_rule,
    describe=_describe,
    when_to_use="When edges and the whole graph need states of their own, or to ask whether "
    "edge features alone can predict nodes, and the reverse.",
    options=GraphNetOptions,
    build=GraphNet,
    reach=GraphNetOptions.reach,
    uses=EDGE_INPUTS,
    presets={"graph": {"depth": 3, "dropout": 0.0}, "mutag": {"epochs": 80, "patience": 25}},
    trace_note="Each message is the state of the edge that it arrives on. Any global state "
    "follows the node's own, and brings it news of the whole graph.",
)
