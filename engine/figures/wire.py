"""The one encoder for all that goes to the canvas."""

from __future__ import annotations

import json
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Json = dict[str, Any]
_QUICKER_AS_TEXT = 40


def encode(value: Json | None) -> str:
    """Strict JSON. A stray NaN or unknown type raises here, and not in the browser."""
    return json.dumps(value, allow_nan=False, separators=(",", ":"), default=_plain)


def numbers(values: ArrayLike, digits: int = 4) -> list[float | None]:
    """Rounded to significant digits, with None for what is not finite."""
    exact = np.asarray(values, dtype=np.float64).ravel()
    if len(exact) <= _QUICKER_AS_TEXT:
        return [_rounded(one, digits) if isfinite(one) else None for one in exact.tolist()]
    with np.errstate(all="ignore"):
        decimals = digits - 1 - np.floor(np.log10(np.abs(exact)))
        # Only whole powers of ten are exact, so it never multiplies by a tenth.
        up, down = 10.0 ** decimals.clip(0), 10.0 ** (-decimals).clip(0)
        rounded = np.round(exact * up / down) * down / up
    # Zero, and the very ends of the range, come out as NaN or infinite above.
    listed = np.where(np.isfinite(rounded), rounded, exact).astype(object)
    listed[~np.isfinite(exact)] = None
    return list(listed)


def _rounded(value: float, digits: int) -> float:
    rounded = float(f"{value:.{digits}g}")
    return rounded if isfinite(rounded) else value


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"the canvas cannot be sent a {type(value).__name__}")
