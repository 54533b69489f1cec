"""What every message-passing layer has in common: a fast path, and a plain one for hooks."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar

from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import MessagePassing
from torch_geometric.typing import OptTensor

from engine.models.sparse import Features, to_dense
from engine.models.templates import remove_generated_files
from engine.models.tensors import GraphTensors

remove_generated_files()


class Layer(nn.Module):
    """Wraps PyG `MessagePassing` modules, and maps (nodes, in) states to (nodes, `width`).

    Each `propagate` call must list the graph's own arcs first and in order, and any added ones
    after, since that is how an explainer's `message_scale` finds its messages.
    """

    has_attention: ClassVar[bool] = False
    """Whether the coefficients are learned attention weights."""
    step_names: ClassVar[tuple[str, ...]] = ()
    """What a trace calls each `propagate` call, if there are several. By default it counts them."""
    scales_on_fast_path = False
    """Whether `fast_forward` applies an explainer's `message_scale`. If not, it needs `plain`."""
    role = "Layer"
    """What a trace calls this layer. Layers of one role are numbered together."""
    lag = 0
    """How many of the layers just before this one its messages do not yet reflect."""
    begins_branch = False
    """Whether it starts afresh from the features, so that no earlier layer feeds it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, states: Features, graph: GraphTensors) -> Tensor:
        graph = self.wiring(graph)
        if not graph.plain:
            return self.fast_forward(states, graph)
        with scaled_messages(self, graph.message_scale):
            return self.plain_forward(to_dense(states), graph)

    def at(self, rows: Tensor, states: Features, graph: GraphTensors) -> Tensor:
        """The results for these nodes alone, which a layer may have a shorter way to."""
        return self(states, graph).index_select(0, rows)

    def wiring(self, graph: GraphTensors) -> GraphTensors:
        """The graph that messages travel on: this one, with any nodes and arcs added after."""
        return graph

    def plain_forward(self, states: Tensor, graph: GraphTensors) -> Tensor:
        raise NotImplementedError

    def fast_forward(self, states: Features, graph: GraphTensors) -> Tensor:
        """The same result from the same weights, with no message built for each arc."""
        return self.plain_forward(to_dense(states), graph)

    def coefficients(self, message_arguments: Mapping[str, Any]) -> Tensor | None:
        """The factor inside each message, from the arguments of PyG's `message`; None if 1."""
        names = ("alpha", "edge_weight", "norm")
        found = (message_arguments.get(name) for name in names)
        return next((factor for factor in found if factor is not None), None)


class Relay(MessagePassing):
    """Carries a ready-made message along each arc, and reduces those that reach each node."""

    def forward(
        self, contents: Tensor, edge_index: Tensor, node_count: int, factors: Tensor | None = None
    ) -> Tensor:
        # propagate_type: (contents: Tensor, edge_weight: OptTensor)
        size = (node_count, node_count)
        return self.propagate(edge_index, contents=contents, edge_weight=factors, size=size)

    def message(self, contents: Tensor, edge_weight: OptTensor) -> Tensor:
        return contents if edge_weight is None else edge_weight.unsqueeze(1) * contents


class Finish(nn.Sequential):
    """Turns a layer's result into the next state: adds any other term, then applies its modules."""

    def forward(self, result: Tensor, beside: Tensor | None = None) -> Tensor:
        return super().forward(result if beside is None else result + beside)


def message_passers(module: nn.Module) -> list[MessagePassing]:
    return [inner for inner in module.modules() if isinstance(inner, MessagePassing)]


@contextmanager
def scaled_messages(module: nn.Module, scale: Tensor | None) -> Iterator[None]:
    """Multiply each arc's message by its scale, and leave no trace on the module afterwards."""
    with ExitStack() as hooks:
        if scale is not None:

            def apply(_conv: MessagePassing, _arguments: Any, messages: Tensor) -> Tensor:
                factors = functional.pad(scale, (0, len(messages) - len(scale)), value=1)
                return messages * factors.view(-1, *[1] * (messages.dim() - 1))

            for conv in message_passers(module):
                hooks.enter_context(conv.register_message_forward_hook(apply))
        yield


def scaled(values: Tensor, graph: GraphTensors) -> Tensor:
    """Apply an explainer's scale to a row for each arc, where no `propagate` call carries them."""
    return values if graph.message_scale is None else graph.message_scale.unsqueeze(1) * values
