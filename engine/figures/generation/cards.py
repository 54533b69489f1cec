"""Small pictures of generated and of real graphs, with what is said under each."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from engine.figures.charts import ACCENT
from engine.figures.overview.thumbnail import thumbnail
from engine.figures.palette import HUES
from engine.generate.chemistry import smiles
from engine.generate.completion import Completion
from engine.generate.shapes import Shape, Vocabulary
from engine.graphs.readers.reading import counted
from engine.graphs.table import Categories, Table

REAL = HUES[2]
ORIGINS = ("generated", "drawn by you")
_LONGEST_EDGE = 24


@dataclass(frozen=True)
class Card:
    picture: str
    """SVG."""
    size: str
    valid: bool | None
    """Whether it is a molecule; None where the question does not arise."""


@lru_cache(maxsize=256)
def card(shape: Shape, vocabulary: Vocabulary, real: bool = False) -> Card:
    longest_edge = _LONGEST_EDGE * (0.7 if vocabulary.molecular else 1)
    picture = thumbnail(vocabulary.graph_of(shape, ""), longest_edge)
    is_judged = vocabulary.molecular and not real
    return Card(
        picture.replace(ACCENT, REAL) if real else picture,
        counted(shape.size, "atom" if vocabulary.molecular else "node"),
        bool(smiles(shape, vocabulary)) if is_judged else None,
    )


@lru_cache(maxsize=64)
def completion_card(completion: Completion, vocabulary: Vocabulary) -> Card:
    shape = completion.sample.shape
    added = f"+{shape.size - completion.drawn}"
    if vocabulary.molecular:
        return replace(card(shape, vocabulary), size=f"{added} atoms")
    origin = Categories("origin", (np.arange(shape.size) < completion.drawn).astype(int), ORIGINS)
    marked = replace(completion.graph, node_table=Table((origin,), label=origin.name))
    return Card(thumbnail(marked, _LONGEST_EDGE), f"{added} nodes", None)


def say_size(shape: Shape, vocabulary: Vocabulary) -> str:
    node, edge = ("atom", "bond") if vocabulary.molecular else ("node", "edge")
    return f"{counted(shape.size, node)}, {counted(len(shape.pairs), edge)}"
