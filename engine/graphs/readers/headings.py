"""The names that people give to columns, and how a part is matched to one of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from engine.graphs.roles import find_name, plain_name

_NODE = r"( ?(node|vertex))?( ?(id|name|label))?"
_ONE_WAY_SOURCES = "from|origin|sender|citing|follower|parent|regulator|tf|predator"
SOURCE = (
    rf"(node |id )?(source|src|start|{_ONE_WAY_SOURCES}|head|subject|ego|quelle|von){_NODE}",
    r"(node|vertex|id) ?(1|a|u)",
)
TARGET = (
    r"(node |id )?(target|tgt|trg|dst|dest|destination|end|to|receiver|recipient|cited|followee"
    rf"|followed|child|prey|tail|object|alter|ziel|nach){_NODE}",
    r"(node|vertex|id) ?(2|b|v)",
)
ONE_WAY = (rf"({_ONE_WAY_SOURCES}){_NODE}",)
WEIGHT = ("(edge )?weights?|w|gewicht|poids|peso", "combined score", "value|strength|count|score")
EDGE_TYPE = (
    "(edge|link|relation|relationship|interaction) ?type|kind",
    "relation|relationship|predicate|interaction|rel|type",
)
NODE_ID = ("(node|vertex)? ?id", "nodes?|vertex|key", "name", "label")
DISPLAY_NAME = ("label", "(display |node |full |shared )?name", "title")
PARENT = ("parent( node)?( id)?",)
SMILES = ("smiles", "(canonical|isomeric) ?smiles|smi|cansmi", r".*smiles")
HYPEREDGE = ("hyper ?edges?( id| name)?",)
_OTHER = (
    "x|y|class|group|category|time|timestamp|date|year|person|user|actor|author|gene|protein|friend"
    "|city|character|entity|item|member|neighbou?r|edge",
)
_ALL = (
    *SOURCE,
    *TARGET,
    *WEIGHT,
    *EDGE_TYPE,
    *NODE_ID,
    *DISPLAY_NAME,
    *SMILES,
    *HYPEREDGE,
    *_OTHER,
)


def named(patterns: Sequence[str], names: Iterable[str]) -> list[str]:
    """The names that fit, the best first."""
    plain = {name: plain_name(name) for name in names}
    fits = (name for pattern in patterns for name in plain if re.fullmatch(pattern, plain[name]))
    return list(dict.fromkeys(fits))


def is_heading(text: str) -> bool:
    return len(text) > 1 and bool(named(_ALL, [text]))


def choose(asked: str | None, names: Sequence[str], candidates: Iterable[str]) -> str:
    """The column that the user asked for, or else the first candidate; empty for none."""
    if asked is None:
        return next(iter(candidates), "")
    return asked and find_name(asked, names)


def apart_from(names: Iterable[str], taken: Iterable[str | None]) -> list[str]:
    folded = {name.strip().casefold() for name in taken if name}
    return [name for name in names if name.casefold() not in folded]


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number added to any that repeats an earlier one."""
    unique: dict[str, None] = {}
    for name in names:
        candidate, copy = name, 1
        while candidate in unique:
            copy += 1
            candidate = f"{name} ({copy})"
        unique[candidate] = None
    return list(unique)
