"""What a layer needs in order to describe one node's update as a `Quantity`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from torch import Tensor, nn
from torch_geometric.nn import BatchNorm, Linear

from engine.models.quantities import Given, Quantity, applied, as_array, mapped, rescaled
from engine.models.tensors import GraphTensors

_ACTIVATIONS: dict[type[nn.Module], str] = {
    nn.ReLU: "ReLU",
    nn.ELU: "ELU",
    nn.Tanh: "tanh",
    nn.Sigmoid: "sigmoid",
}


@dataclass(frozen=True)
class Sender:
    """The far end of one arc. `slot` and `arc` are places in the layer's own tensors."""

    state: Quantity
    slot: int
    arc: int


Carry = Callable[[Sender], Quantity]


class Receiver(Protocol):
    """One node, during one call of a layer."""

    state: Quantity
    slot: int
    graph: GraphTensors
    rounds: int
    """How often the layer exchanged messages."""

    def gather(
        self, carry: Carry | str, weight: str = "", round_index: int = 0, over: str = "j"
    ) -> Quantity:
        """The aggregate of one round's messages.

        `carry` works out a message before its coefficient, or is a symbol for it as it was sent.
        `weight` says what the coefficients are, and `over` is written under the sum.
        """

    def input_of(self, module: nn.Module, call: int = 0) -> Tensor:
        """What a part of the layer was given, for all nodes or all arcs."""

    def output_of(self, module: nn.Module, call: int = 0) -> Tensor: ...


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
            assert module.running_mean is not None and module.running_var is not None
            return _normalised(module, argument, module.running_mean, module.running_var)
        case nn.LayerNorm():
            return _normalised(module, argument, argument.value.mean(), argument.value.var())
        case nn.Identity() | nn.Dropout():
            return argument
    return applied(_ACTIVATIONS[type(module)], argument)


def _through_all(modules: nn.Sequential, argument: Quantity, mark: str) -> Quantity:
    """Each hidden layer gets a line of its own, so that no line nests one map in another."""
    count = sum(isinstance(module, nn.Linear | Linear) for module in modules)
    seen = 0
    for module in modules:
        if isinstance(module, nn.Linear | Linear):
            if seen:
                owner = _subscript_within(argument)
                argument = argument.named(f"z^{mark}{seen}{owner}", "hidden layer of the MLP")
            seen += 1
        argument = through(module, argument, f"{mark}{seen}" if count > 1 else mark)
    return argument


def _subscript_within(quantity: Quantity) -> str:
    """Whether a quantity belongs to an arc or to the node."""
    if quantity.symbol:
        return "_ij" if quantity.symbol.endswith(("_j", "_ij")) else "_i"
    return max((_subscript_within(term) for term in quantity.terms), default="_i")


def _normalised(
    module: nn.BatchNorm1d | nn.LayerNorm,
    argument: Quantity,
    mean: Tensor | float,
    variance: Tensor | float,
) -> Quantity:
    scale = as_array(module.weight) / np.sqrt(as_array(variance) + module.eps)
    return rescaled(scale, as_array(module.bias) - scale * as_array(mean), argument)
