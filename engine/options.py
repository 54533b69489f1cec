"""Typed option records, from which forms, flags and validation derive."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, Self, TypeVar, get_args, get_origin, get_type_hints

from engine.errors import UserError

Value = bool | int | float | str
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

    def parse(self, raw: object) -> Value:
        """The checked value of `raw`, which may be text from a command line."""
        text = str(raw).strip().lower()
        if self.choices:
            if text not in self.choices:
                raise self._refuse(raw, "one of " + ", ".join(self.choices))
            return text
        if self.kind is bool:
            if text not in _SWITCH_WORDS:
                raise self._refuse(raw, "true or false")
            return _SWITCH_WORDS[text]
        low = -math.inf if self.low is None else self.low
        high = math.inf if self.high is None else self.high
        wanted = f"a {'whole ' if self.kind is int else ''}number from {low:g} to {high:g}"
        try:
            number: int | float = self.kind(text)
        except ValueError:
            raise self._refuse(raw, wanted) from None
        if not (low <= number <= high and math.isfinite(number)):
            raise self._refuse(raw, wanted)
        return number

    def _refuse(self, raw: object, wanted: str) -> UserError:
        return UserError(f"The option {self.name} must be {wanted}, not '{raw}'.")


@dataclass(frozen=True)
class Options:
    """A record whose fields are declared with `option`: bool, int, float or a Literal of words."""

    @classmethod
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

    def updated(self, changes: Mapping[str, Any]) -> Self:
        """A copy with these changes, each one checked."""
        specs = self.specs()
        for name in changes:
            if name not in specs:
                raise UserError(f"There is no option '{name}'. Options: {', '.join(specs)}.")
        return replace(self, **{name: specs[name].parse(raw) for name, raw in changes.items()})
