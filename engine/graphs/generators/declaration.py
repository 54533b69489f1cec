"""What a graph generator declares, and the parts that generators share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from engine.graphs.layout import with_positions
from engine.graphs.record import Graph, Recipe
from engine.options import Options, option


@dataclass(frozen=True)
class Generator:
    name: str
    title: str
    summary: str
    options: Options
    """The defaults; `options.updated(...)` gives others."""
    structure: Callable[[Any], Graph]
    """Makes the graph from options of that type. It need not place the nodes."""

    def make(self, options: Options | None = None) -> Graph:
        options = options or self.options
        recipe = Recipe("generator", self.name, options.changes_from(self.options))
        return replace(with_positions(self.structure(options)), recipe=recipe)


def seed_option() -> int:
    return option(0, "Seed", "Another seed gives another graph of this kind.", low=0, high=9999)


def numbered(count: int) -> list[str]:
    """Ids for nodes or graphs that have none of their own."""
    return [str(row) for row in range(count)]
