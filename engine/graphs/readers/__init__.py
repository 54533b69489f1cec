"""Turns a user's file into a graph, and says what was understood."""

from engine.graphs.readers.choices import Choices, Layout, Offered
from engine.graphs.readers.formats import read_graph
from engine.graphs.readers.reading import Reading
from engine.graphs.readers.upload import Upload

__all__ = ["Choices", "Layout", "Offered", "Reading", "Upload", "read_graph"]
