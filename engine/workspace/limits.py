"""The bounds that whoever runs a server may set, in environment variables."""

from __future__ import annotations

import math
import os
from dataclasses import dataclass, fields

from engine.errors import UserError

CLASSROOM_VARIABLE = "HOPSCOPE_CLASSROOM"
"""When it is set, every browser is a visitor, and none is this machine's own user."""


@dataclass(frozen=True)
class Limits:
    """Each is set by its name in capitals, as in HOPSCOPE_VISITOR_MB."""

    workers: float = min(max(os.cpu_count() or 1, 2), 4)
    visitor_mb: float = 500
    all_visitors_mb: float = 20_000
    idle_minutes: float = 30
    desks: float = 200

    @classmethod
    def from_environment(cls) -> Limits:
        variables = {field.name: f"HOPSCOPE_{field.name.upper()}" for field in fields(cls)}
        return cls(
            **{name: _positive(one) for name, one in variables.items() if os.environ.get(one)}
        )


def _positive(variable: str) -> float:
    text = os.environ[variable]
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise UserError(f"{variable} is '{text}'. Set it to a number above 0, or unset it.")
    return number
