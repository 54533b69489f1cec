"""One node's arithmetic as a small expression, which a page can unfold and a test can redo.

A symbol is a letter with an optional `^superscript` and then an optional `_subscript`. In a
subscript, `i` stands for the receiving node, `j` for the sender, `e` for a hyperedge and `r` for
the relation on which a message arrives.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special
from torch import Tensor

from engine.graphs.arrays import Floats

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "ReLU": lambda values: np.maximum(values, 0),
    "ELU": lambda values: np.where(values > 0, values, np.expm1(np.minimum(values, 0))),
    "tanh": np.tanh,
    "sigmoid": special.expit,
    "softmax": special.softmax,
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Quantity:
    """A vector. One that has a symbol and is not `Given` gets a line of its own."""

    value: Floats
    symbol: str = ""
    title: str = ""
    terms: tuple[Quantity, ...] = ()
    """What it is made of."""

    def named(self, symbol: str, title: str) -> Quantity:
        if self.symbol:
            return Sum(value=self.value, terms=(self,), signs=(1,), symbol=symbol, title=title)
        return replace(self, symbol=symbol, title=title)

    def __add__(self, other: Quantity) -> Sum:
        return self._joined_by(1, other)

    def __sub__(self, other: Quantity) -> Sum:
        return self._joined_by(-1, other)

    def __mul__(self, other: Quantity) -> Product:
        width = max(len(self.value), len(other.value))
        value = spread(self.value, width) * spread(other.value, width)
        return Product(value=value, terms=(self, other))

    def _joined_by(self, sign: int, other: Quantity) -> Sum:
        terms: tuple[Quantity, ...] = (self,)
        signs: tuple[int, ...] = (1,)
        if isinstance(self, Sum) and not self.symbol:
            terms, signs = self.terms, self.signs
        value = self.value + sign * other.value
        return Sum(value=value, terms=(*terms, other), signs=(*signs, sign))


@dataclass(frozen=True, eq=False, kw_only=True)
class Given(Quantity):
    """A state, a learned vector or a coefficient, taken as it is."""

    @classmethod
    def of(cls, symbol: str, title: str, value: Tensor | Floats | float) -> Self:
        return cls(value=as_array(value).ravel(), symbol=symbol, title=title)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sum(Quantity):
    signs: tuple[int, ...]


@dataclass(frozen=True, eq=False, kw_only=True)
class Product(Quantity):
    """Channel by channel. A shorter factor, such as one number a head, is spread evenly."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Joined(Quantity):
    """Vectors side by side."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Applied(Quantity):
    """One of `FUNCTIONS`."""

    function: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Mapped(Quantity):
    """A matrix of shape (outputs, inputs) times a vector."""

    matrix: Floats
    matrix_symbol: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Rescaled(Quantity):
    """A function, such as a normalisation, that for this one vector comes to scale · x + shift."""

    function: str
    scale: Floats
    shift: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Opaque(Quantity):
    """A recorded result, of which only the inputs are known."""


def joined(*parts: Quantity) -> Joined:
    return Joined(value=np.concatenate([part.value for part in parts]), terms=parts)


def applied(function: str, argument: Quantity) -> Applied:
    return Applied(value=FUNCTIONS[function](argument.value), terms=(argument,), function=function)


def mapped(symbol: str, matrix: Tensor | Floats, argument: Quantity) -> Mapped:
    weights = as_array(matrix)
    value = weights @ argument.value
    return Mapped(value=value, terms=(argument,), matrix=weights, matrix_symbol=symbol)


def rescaled(function: str, scale: Floats, shift: Floats, argument: Quantity) -> Rescaled:
    value = scale * argument.value + shift
    return Rescaled(value=value, terms=(argument,), function=function, scale=scale, shift=shift)


def spread(values: Floats, width: int) -> Floats:
    return np.repeat(values, width // len(values))


def as_array(values: Tensor | Floats | float) -> Floats:
    if isinstance(values, Tensor):
        return values.detach().cpu().double().numpy()
    return np.asarray(values, dtype=np.float64)
