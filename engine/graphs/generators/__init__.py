"""Graphs made from a few numbers, as starting points for drawings and as data sets."""

from engine.graphs.generators.declaration import Generator
from engine.registry import Registry

GENERATORS = Registry(Generator, __name__, "graph generator")

__all__ = ["GENERATORS", "Generator"]
