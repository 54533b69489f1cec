"""Applies a trained run to its own graph, to an edited one, or to a new one."""

from __future__ import annotations

import copy
from collections import OrderedDict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.graphs.derived import Identity
from engine.graphs.lineage import changed_ids
from engine.graphs.record import Graph
from engine.models.abilities import is_lookup
from engine.models.declaration import ARCHITECTURES
from engine.models.layer import Layer, message_passers
from engine.models.memory import require_room
from engine.models.sparse import store_for_sparse_input, take_rows
from engine.training.device import choose_device, within_memory
from engine.training.feeder import Feeder
from engine.training.inputs import Inputs, to_tensor
from engine.training.links import LinkNetwork
from engine.training.run import Run
from engine.training.target import Target
from engine.training.task import TASKS, embed
from engine.training.unsupervised import EmbeddingNetwork

WHOLE_UP_TO_EDGES = 1_000_000


@dataclass(frozen=True, eq=False)
class ReceptiveField:
    """All that can reach some nodes. A network gives them the whole graph's output on it."""

    graph: Graph
    """The graph to which the inputs' `node_rows` and `edge_rows` refer."""
    inputs: Inputs
    anchors: Tensor
    """Where those nodes are among the inputs."""
    hops: Tensor
    """For each input node, the fewest arcs to an anchor; -1 if no path leads there."""


class Predictor:
    """A run's frozen weights on one graph. Its answers never change, so threads can share it."""

    def __init__(self, run: Run, graph: Graph | None = None, device: str = "cpu") -> None:
        self.graph = run.graph if graph is None else graph
        self.run = _in_the_ids_of(self.graph, run)
        self.device = choose_device(device)
        self.task = TASKS[run.settings.task]
        self.architecture = ARCHITECTURES[run.settings.model]
        self.reach = self.task.reach(self.graph, run.settings)
        self.is_lookup = is_lookup(self.architecture)
        self._latest_round: tuple[bytes, Inputs] | None = None
        self.shared_network = self._load_network()
        """To read and to call. Other threads use it too, so hooks belong on `network()`."""

    @property
    def why_no_messages(self) -> str | None:
        """Why there are no messages between this graph's nodes to show, if there are none."""
        if self.is_lookup:
            return (
                f"{self.architecture.title} passes no messages: it looks up a vector that it "
                "learned for each node. Train a GCN or Deep Graph Infomax to look inside a model."
            )
        if self.run.settings.options.get("line_graph"):
            return (
                "This run passes its messages between edges. To watch them, apply the line graph "
                "transform and train on the node task."
            )
        return None

    def network(self) -> nn.Module:
        """A copy to hook into. Its weights are the shared ones, and must not be written to."""
        network = self.shared_network
        inspectors = (conv.inspector for conv in message_passers(network))
        kept = (*network.parameters(), *network.buffers(), *inspectors)
        copies: dict[int, object] = {id(one): one for one in kept}
        # Each module has a dozen empty tables of hooks, on which `deepcopy` would spend most.
        for module in network.modules():
            tables = (one for one in vars(module).values() if type(one) in (OrderedDict, set))
            copies |= {id(table): type(table)() for table in tables if not table}
        return copy.deepcopy(network, copies)

    def at_snapshot(self, index: int) -> Predictor:
        """The same model and graph, with the weights of one of the run's snapshots."""
        return self.with_weights(self.run.snapshots[index].weights)

    def with_weights(self, weights: dict[str, Floats]) -> Predictor:
        """It shares the encoded graph, which on a large one is most of the cost."""
        other = copy.copy(self)
        other.run = replace(self.run, weights=weights)
        other.shared_network = other._load_network()
        return other

    @within_memory()
    def predict_all(self) -> Floats:
        """The prediction for every item of the graph."""
        with torch.no_grad():
            width = len(self.run.objective.names)
            outputs = self.task.outputs(self.shared_network, self.graph, self._feeder, width)
        return self.run.objective.interpret(outputs.cpu().numpy())

    @within_memory()
    def embeddings(self) -> Floats:
        """Shape (nodes, width): what the links, the clusters or the linear probe are read from."""
        network = self.shared_network
        if not isinstance(network, EmbeddingNetwork | LinkNetwork):
            raise UserError("This run learned no embeddings. Train on the link or cluster task.")
        everyone = np.ones(self.graph.node_count, dtype=bool)
        with torch.no_grad():
            return embed(network.encoder, self._feeder, everyone, network.width).cpu().numpy()

    @within_memory()
    def predict(self, target: Target) -> Floats:
        """The prediction for one item, from its receptive field alone."""
        field = self.field_of(target)
        inputs = field.inputs
        with torch.no_grad():
            outputs = self.task.read(
                self.shared_network, inputs.features, inputs.graph, field.anchors
            )
        return self.run.objective.interpret(outputs.cpu().numpy())

    def require_room_to_follow(self, field: ReceptiveField) -> None:
        """Tracing and explaining keep a value for every message in every layer."""
        width = sum(one.width for one in self.shared_network.modules() if isinstance(one, Layer))
        arcs = field.inputs.graph.arc_count
        require_room(
            arcs * width,
            f"Following the messages on the {arcs:,} arcs within this model's reach",
            "Train with fewer layers, and with no master node, or with a lower width.",
        )

    def field_of(self, target: Target) -> ReceptiveField:
        return self.field_round(*self.task.locate(self.graph, target))

    @within_memory()
    def field_round(self, holder: Graph, nodes: Ints) -> ReceptiveField:
        """The receptive field of these nodes of `holder`: this graph, or one member of it."""
        inputs = self._inputs_round(holder, nodes)
        graph = inputs.graph
        anchors = torch.searchsorted(graph.node_rows, to_tensor(nodes, self.device))
        if self.reach is None:
            return ReceptiveField(holder, inputs, anchors, graph.hops_to(anchors, graph.node_count))
        hops = graph.hops_to(anchors, self.reach)
        inside = (hops >= 0).nonzero().flatten()
        # Messages into the rim arrive too late to matter, but its degrees do count.
        # Its self-loops stay, since a layer would otherwise add a second one.
        arcs = graph.arcs_in.of(inside)[0].sort().values
        source, target = graph.edge_index[:, arcs]
        arcs = arcs[(hops[target] < self.reach) | (source == target)]
        local = Inputs(take_rows(inputs.features, inside), graph.cut(inside, arcs))
        return ReceptiveField(holder, local, torch.searchsorted(inside, anchors), hops[inside])

    def _inputs_round(self, holder: Graph, nodes: Ints) -> Inputs:
        """Encoding all of a large graph takes gigabytes, which one prediction has no need of."""
        if holder is not self.graph:
            return self._encode(holder)
        is_plain = self.task.item == "node" and not (holder.hyperedges or holder.inner)
        if is_plain and self.reach is not None and holder.edge_count > WHOLE_UP_TO_EDGES:
            # Finding it takes a pass over all edges, and one click asks several times.
            wanted, latest = nodes.tobytes(), self._latest_round
            if latest is None or latest[0] != wanted:
                encoding = self.run.encoding
                inputs = Inputs.encode_round(holder, nodes, self.reach, encoding, self.device)
                latest = self._latest_round = wanted, inputs
            return latest[1]
        return self._inputs

    @cached_property
    def _inputs(self) -> Inputs:
        return self._encode(self.graph)

    @cached_property
    def _feeder(self) -> Feeder:
        return self.task.feeder(self.graph, self._inputs, self.run.settings)

    def _encode(self, graph: Graph) -> Inputs:
        return self.task.encode(self.run, graph, self.device)

    @within_memory()
    def _load_network(self) -> nn.Module:
        run = self.run
        network = self.task.build_network(
            run.graph, run.settings, run.encoding, len(run.objective.names)
        )
        try:
            network.load_state_dict({name: torch.tensor(w) for name, w in run.weights.items()})
        except RuntimeError as error:
            raise UserError("The run's weights do not fit its settings. Train it again.") from error
        store_for_sparse_input(network, len(run.encoding.feature_names))
        return network.to(self.device).eval().requires_grad_(False)


def transfer(run: Run, graph: Graph, device: str = "cpu") -> Predictor:
    """A predictor for a graph that the model has not seen, or the reason why there is none."""
    if not graph.node_origins:
        # A graph read from a file has no history, so there an equal id is the same node.
        run = replace(run, graph=replace(run.graph, node_origins=()))
    predictor = Predictor(run, graph, device)
    if isinstance(run.encoding.derived, Identity) and not _is_variant(predictor.run.graph, graph):
        raise UserError(
            "This model learned a marker for each node of its own graph, so it knows nothing of "
            "another. Train on features that both graphs have, or with derived features: degree."
        )
    if reason := predictor.architecture.refusal(predictor.task.visible(graph)):
        raise UserError(reason)
    if (column := run.encoding.missing_node_column(graph)) is not None:
        raise UserError(
            f"The model reads the node column '{column}', which this graph lacks. "
            "Load a node table that has it, or train on this graph."
        )
    return predictor


def _in_the_ids_of(graph: Graph, run: Run) -> Run:
    """Markers and held-out links go by id, and must stay with their nodes."""
    if not (new_ids := changed_ids(run.graph, graph)):
        return run
    encoding, ids = run.encoding, tuple(new_ids.get(one, one) for one in run.graph.node_ids)
    if isinstance(encoding.derived, Identity):
        encoding = replace(encoding, derived=encoding.derived.renamed(new_ids))
    return replace(run, graph=replace(run.graph, node_ids=ids), encoding=encoding)


def _is_variant(original: Graph, other: Graph) -> bool:
    """Whether most of the other graph's edges join the same ids as in the original."""
    known, pairs = _id_pairs(original), _id_pairs(other)
    return 2 * len(pairs & known) >= len(pairs)


def _id_pairs(graph: Graph) -> set[frozenset[str]]:
    return {frozenset(pair) for pair in np.array(graph.node_ids, dtype=object)[graph.edges.T]}
