"""The one encoder for all that goes to the canvas."""

from __future__ import annotations

import json
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

Json = dict[str, Any]


def encode(value: Json | None) -> str:
    """Strict JSON. A stray NaN or unknown type raises here, and not in the browser."""
    return json.dumps(value, allow_nan=False, separators=(",", ":"), default=_plain)


def numbers(values: ArrayLike, digits: int = 4) -> list[float | None]:
    """Rounded to significant digits, with None for what is not finite."""
    listed = np.asarray(values, dtype=np.float64).ravel().tolist()
    return [float(f"{one:.{digits}g}") if math.isfinite(one) else None for one in listed]


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"the canvas cannot be sent a {type(value).__name__}")
