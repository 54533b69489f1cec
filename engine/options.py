"""Typed option records, from which forms, flags and validation derive."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cache
from typing import Any, Literal, Self, TypeVar, get_args, get_origin, get_type_hints

from engine.errors import UserError

Value = bool | int | float | str
LARGEST_SEED = 2**32 - 1
_Default = TypeVar("_Default")
_SWITCH_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def option(
    default: _Default,
    label: str,
    help: str = "",
    *,
    low: float | None = None,
    high: float | None = None,
    rare: bool = False,
) -> _Default:
    """Declare a field of an `Options` record. Forms fold the `rare` ones away."""
    metadata = {"label": label, "help": help, "low": low, "high": high, "rare": rare}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class OptionSpec:
    """What a form or a flag needs to know of one option."""

    name: str
    kind: type
    choices: tuple[str, ...]
    label: str
    help: str
    low: float | None
    high: float | None
    rare: bool

    @property
    def accepts(self) -> str:
        """The values that the option takes, in words."""
        if self.choices:
            return "one of " + ", ".join(self.choices)
        if self.kind is bool:
            return "true or false"
        low, high = self._range
        return f"a {'whole ' if self.kind is int else ''}number from {low:.10g} to {high:.10g}"

    def parse(self, raw: object) -> Value:
        """The checked value of `raw`, which may be text from a command line."""
        text = str(raw).strip().lower()
        if text in self.choices:
            return text
        if self.kind is bool and text in _SWITCH_WORDS:
            return _SWITCH_WORDS[text]
        if self.kind in (int, float):
            low, high = self._range
            with suppress(ValueError):
                number: int | float = self.kind(text)
                if low <= number <= high and abs(number) != math.inf:
                    return number
        raise UserError(f"The option {self.name} must be {self.accepts}, not '{raw}'.")

    @property
    def _range(self) -> tuple[float, float]:
        return (
            -math.inf if self.low is None else self.low,
            math.inf if self.high is None else self.high,
        )


@dataclass(frozen=True)
class Options:
    """A record whose fields are declared with `option`: bool, int, float or a Literal of words."""

    @classmethod
    @cache
    def specs(cls) -> dict[str, OptionSpec]:
        hints = get_type_hints(cls)
        specs = {}
        for declared in fields(cls):
            hint = hints[declared.name]
            choices = get_args(hint) if get_origin(hint) is Literal else ()
            kind = str if choices else hint
            specs[declared.name] = OptionSpec(declared.name, kind, choices, **declared.metadata)
        return specs

    @classmethod
    def picked_from(cls, values: Mapping[str, Any]) -> Self:
        """The record that takes its own options from `values`, and passes over the others."""
        return cls().updated({name: values[name] for name in cls.specs() if name in values})

    def changes_from(self, usual: Self) -> tuple[tuple[str, Value], ...]:
        return tuple(pair for pair in vars(self).items() if pair not in vars(usual).items())

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """A copy with these changes, each one checked."""
        specs = self.specs()
        for name in changes:
            if name not in specs:
                raise UserError(f"There is no option '{name}'. Options: {', '.join(specs)}.")
        return replace(self, **{name: specs[name].parse(raw) for name, raw in changes.items()})
