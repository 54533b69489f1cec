"""Filters of the normalised Laplacian, as Chebyshev series that sparse products can apply."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy import sparse, special

from engine.graphs.arrays import Floats

Shape = Literal["low-pass", "band-pass", "high-pass"]

_DOMAIN = (0, 2)
_EDGE_WIDTH = 0.06
_BAND_WIDTH = 0.2
_FINE_DEGREE = 200
_HEAT_DEGREE = 48
"""Exact to rounding for times up to `LONGEST_TIME`."""
LONGEST_TIME = 20.0
_HEAT_STAGES = 8


@dataclass(frozen=True, eq=False)
class Design:
    """A filter and the stages that lead up to it, each with a name. The last is the filter."""

    stages: dict[str, Chebyshev]
    aim: Callable[[Floats], Floats] | None = None
    """The response that it approximates, if any."""

    @property
    def response(self) -> Chebyshev:
        return list(self.stages.values())[-1]


def polynomial_filter(coefficients: Sequence[float]) -> Design:
    """Σ θ_k λᵏ, a term at a time."""
    whole = Polynomial(coefficients).trim()
    return Design(
        {
            _reach(degree): whole.cutdeg(degree).convert(_DOMAIN, Chebyshev)
            for degree in range(whole.degree() + 1)
        }
    )


def chebyshev_filter(shape: Shape, frequency: float, degree: int) -> Design:
    """The first terms of a smooth step's, or a bump's, Chebyshev series."""

    def aim(values: Floats) -> Floats:
        if shape == "band-pass":
            return np.exp(-(((values - frequency) / _BAND_WIDTH) ** 2))
        rising = special.expit((values - frequency) / _EDGE_WIDTH)
        return rising if shape == "high-pass" else 1 - rising

    series = Chebyshev.interpolate(aim, _FINE_DEGREE, _DOMAIN)
    return Design({_reach(one): series.cutdeg(one) for one in range(degree + 1)}, aim)


def heat_filter(time: float) -> Design:
    """exp(−tλ), as t grows."""

    def after(moment: float) -> Chebyshev:
        return Chebyshev.interpolate(lambda values: np.exp(-moment * values), _HEAT_DEGREE, _DOMAIN)

    moments = np.linspace(0, time, _HEAT_STAGES + 1)
    return Design({f"Heat after time {moment:.3g}": after(moment) for moment in moments})


def apply_stages(design: Design, laplacian: sparse.csr_array, signal: Floats) -> Floats:
    """g(L) · signal for each stage's g: shape (stages, nodes)."""
    terms = [signal, laplacian @ signal - signal]
    while len(terms) <= max(series.degree() for series in design.stages.values()):
        terms.append(2 * (laplacian @ terms[-1] - terms[-1]) - terms[-2])
    table = np.stack(terms)
    return np.stack([series.coef @ table[: len(series)] for series in design.stages.values()])


def _reach(degree: int) -> str:
    return f"Degree {degree}: reaches {degree} hop{'s' * (degree != 1)}"
