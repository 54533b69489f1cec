"""What a layer needs in order to describe one node's update as a `Quantity`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from torch import Tensor, nn
from torch_geometric.nn import BatchNorm, Linear

from engine.models.quantities import Given, Quantity, applied, as_array, mapped, rescaled
from engine.models.tensors import GraphTensors

_ACTIVATIONS: dict[type[nn.Module], str] = {
    nn.ReLU: "ReLU",
    nn.ELU: "ELU",
    nn.Tanh: "tanh",
    nn.Softmax: "softmax",
}


@dataclass(frozen=True)
class Sender:
    """The far end of one arc. `slot` and `arc` are places in the layer's own tensors."""

    state: Quantity
    slot: int
    arc: int


@dataclass(frozen=True)
class Pass:
    """One call of a module: its arguments and its result, for all nodes or all arcs."""

    arguments: tuple[Any, ...]
    output: Tensor

    @property
    def given(self) -> Tensor:
        return self.arguments[0]


Carry = Callable[[Sender], Quantity]


class Receiver(Protocol):
    """One node, during one call of a layer."""

    state: Quantity
    slot: int
    graph: GraphTensors
    rounds: int
    """How often the layer exchanged messages."""

    def gather(
        self,
        carry: Carry,
        weight: str = "",
        *,
        round_index: int = 0,
        letter: str = "j",
        at: Sender | None = None,
    ) -> Quantity:
        """The aggregate of one round's messages, here or `at` a hyperedge.

        `carry` works out a message before its coefficient, `weight` says what the coefficients
        are, if there are any, and `letter` stands for the senders.
        """

    def passes(self, module: nn.Module) -> list[Pass]:
        """The calls of a module during this layer, or between it and the layers next to it."""

    def note(self, quantity: Quantity) -> None:
        """Show a line on which the node's output does not rest, such as an edge's next state."""


@runtime_checkable
class Described(Protocol):
    """A layer, or the module that holds it, that can spell out the layer's result for one node."""

    def spell_out(self, node: Receiver) -> Quantity: ...


def bias(values: Tensor, symbol: str = "b") -> Given:
    return Given.of(symbol, "learned bias", values)


def linear(module: nn.Linear | Linear, argument: Quantity, mark: str = "") -> Quantity:
    """W x + b, with `mark` as the subscript of both."""
    subscript = mark and f"_{mark}"
    product = mapped(f"W{subscript}", module.weight, argument)
    return product if module.bias is None else product + bias(module.bias, f"b{subscript}")


def through(module: nn.Module, argument: Quantity, mark: str = "") -> Quantity:
    """What a linear map, an activation, a normalisation or a row of them makes of a vector."""
    match module:
        case nn.Sequential():
            return _through_all(module, argument, mark)
        case nn.Linear() | Linear():
            return linear(module, argument, mark)
        case BatchNorm():
            return through(module.module, argument)
        case nn.BatchNorm1d():
            statistics = module.get_buffer("running_mean"), module.get_buffer("running_var")
            return _normalised(module, argument, *statistics)
        case nn.PReLU():
            slopes = np.where(argument.value < 0, as_array(module.weight), 1)
            return rescaled("PReLU", slopes, np.zeros_like(slopes), argument)
        case nn.LayerNorm():
            return _normalised(module, argument, argument.value.mean(), argument.value.var())
        case nn.Identity() | nn.Dropout():
            return argument
    (name,) = (name for kind, name in _ACTIVATIONS.items() if isinstance(module, kind))
    return applied(name, argument)


def _through_all(modules: nn.Sequential, argument: Quantity, mark: str) -> Quantity:
    """Each hidden layer gets a line of its own, so that no line nests one map in another."""
    maps = 0
    for module in modules:
        if isinstance(module, nn.Linear | Linear):
            if maps:
                argument = argument.named("z" + "′" * (maps - 1) + "_i", "hidden layer")
            maps += 1
        argument = through(module, argument, f"{mark}{maps}")
    return argument


def _normalised(
    module: nn.BatchNorm1d | nn.LayerNorm,
    argument: Quantity,
    mean: Tensor | float,
    variance: Tensor | float,
) -> Quantity:
    scale = as_array(module.weight) / np.sqrt(as_array(variance) + module.eps)
    return rescaled("norm", scale, as_array(module.bias) - scale * as_array(mean), argument)
