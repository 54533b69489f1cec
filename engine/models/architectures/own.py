"""The model that `hopscope open script.py:function` was given."""

import copy
from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Data

from engine.models.declaration import Architecture, Sizes
from engine.models.own import OWN_MODEL
from engine.models.own.calls import call, takes
from engine.models.own.layers import install_stand_ins, tracing
from engine.models.own.script import shared_model
from engine.models.sparse import Features, to_dense
from engine.models.tensors import GraphTensors
from engine.options import Options, option

WHOLE_GRAPH = -1


@dataclass(frozen=True)
class OwnOptions(Options):
    """What was found out about the model when it was opened."""

    hops: int = option(WHOLE_GRAPH, "Reach", low=WHOLE_GRAPH)
    gives: Literal["logits", "probabilities"] = option("logits", "Output")
    is_weighted: bool = option(False, "Takes edge weights")
    edge_width: int = option(0, "Edge features", low=0)


class OwnNetwork(nn.Module):
    """Starts with fresh weights, as every network does; a run holds the trained ones."""

    def __init__(self, options: OwnOptions, sizes: Sizes) -> None:
        super().__init__()
        self.model = shared_model()
        for module in self.model.modules():
            getattr(module, "reset_parameters", lambda: None)()
        self._options, self._sizes = options, sizes
        self._keeps_graphs_apart = (
            takes(self.model, "batch") if sizes.per_graph else options.hops != WHOLE_GRAPH
        )
        install_stand_ins(self)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        features = to_dense(features)
        if graph.graph_count == 1 or self._keeps_graphs_apart:
            return self._logits(features, graph)
        members = ((graph.member == one).nonzero().flatten() for one in range(graph.graph_count))
        return torch.cat(
            [self._logits(features[nodes], _alone(graph.take(nodes))) for nodes in members]
        )

    def _logits(self, features: Tensor, graph: GraphTensors) -> Tensor:
        # PyG's layers move self-loops to the end, so only the other arcs keep their places.
        is_loop = graph.edge_index[0] == graph.edge_index[1]
        ordered, options = graph.take_arcs(is_loop.int().argsort(stable=True)), self._options
        data = Data(
            x=features,
            edge_index=ordered.edge_index,
            edge_weight=ordered.edge_weight.contiguous() if options.is_weighted else None,
            edge_attr=ordered.edge_features[:, : options.edge_width]
            if options.edge_width
            else None,
            batch=graph.member,
        )
        with tracing(graph.take_arcs(~is_loop)):
            outputs = call(self.model, data)
        rows = graph.graph_count if self._sizes.per_graph else graph.node_count
        return as_logits(outputs.reshape(rows, -1), options, self._sizes.outputs)


def weights_of(model: nn.Module) -> dict[str, Tensor]:
    """Under the names that they have in an `OwnNetwork`."""
    holder = nn.ModuleDict({"model": copy.deepcopy(model)})
    install_stand_ins(holder)
    return holder.state_dict()


def as_logits(outputs: Tensor, options: OwnOptions, width: int) -> Tensor:
    """Log-probabilities are logits already. One output for two classes is the second's."""
    if options.gives == "probabilities":
        is_distribution = outputs.shape[1] > 1
        outputs = outputs.clamp(min=1e-30).log() if is_distribution else outputs.logit(eps=1e-7)
    return functional.pad(outputs, (width - outputs.shape[1], 0))


def _alone(graph: GraphTensors) -> GraphTensors:
    return replace(graph, member=torch.zeros_like(graph.member), graph_count=1)


OWN = Architecture(
    name=OWN_MODEL,
    title="Your model",
    rule=r"h_i' = \mathrm{update}\big(h_i,\ \operatorname*{AGG}_{j \in N(i)} m_{ij}\big)",
    when_to_use="It comes from your script.",
    options=OwnOptions,
    build=OwnNetwork,
    reach=lambda options: None if options.hops == WHOLE_GRAPH else options.hops,
    uses=frozenset({"edges", "direction", "edge weights", "edge features"}),
    tasks=frozenset({"node", "graph"}),
    refusal=lambda graph: "Your own model is trained in your script, on the data that it returns.",
    trace_note="A layer's output is shown as the layer gives it, before whatever your model's "
    "forward does next, such as an activation.",
    listed=False,
)
