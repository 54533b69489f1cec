"""Graphs made from a few numbers, as starting points for drawings and as data sets."""

from collections.abc import Mapping
from typing import Any

from engine.graphs.generators.declaration import Generator
from engine.graphs.record import Graph
from engine.registry import Registry

GENERATORS = Registry(Generator, __name__, "graph generator")

__all__ = ["GENERATORS", "Generator", "generate_graph"]


def generate_graph(name: str, changes: Mapping[str, Any] | None = None) -> Graph:
    generator = GENERATORS[name]
    return generator.make(generator.options.updated(changes or {}))
