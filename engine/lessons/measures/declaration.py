"""What a measure declares: all of it is read from its function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import get_type_hints

from engine.errors import UserError
from engine.lessons.expressions import Value

_LARGEST_NUMBER = 200


@dataclass(frozen=True)
class Measure:
    take: Callable[..., Value]
    """Given a `Bench`, then the words that follow the measure's name."""
    is_share: bool = False
    """Whether it is quoted as a percentage."""

    @property
    def name(self) -> str:
        return self.take.__name__.replace("_", "-")

    @property
    def usage(self) -> str:
        return " ".join([self.name, *(name.upper() for name in self._kinds)])

    def parse(self, words: Sequence[str]) -> tuple[int | float | str, ...]:
        try:
            kinds = self._kinds.values()
            arguments = tuple(kind(word) for kind, word in zip(kinds, words, strict=True))
        except ValueError:
            raise UserError(f"Write this measure as: {self.usage}") from None
        if not all(isinstance(one, str) or 0 <= one <= _LARGEST_NUMBER for one in arguments):
            raise UserError(f"The numbers after {self.name} must be from 0 to {_LARGEST_NUMBER}.")
        return arguments

    @property
    def _kinds(self) -> dict[str, type]:
        hints = get_type_hints(self.take)
        return {name: kind for name, kind in hints.items() if name not in ("bench", "return")}


def share(take: Callable[..., Value]) -> Measure:
    return Measure(take, is_share=True)
