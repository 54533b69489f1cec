"""Results that are kept for as long as the graph that they describe."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from engine.graphs.record import Graph

Result = TypeVar("Result")

_results: WeakKeyDictionary[Graph, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered(function: Callable[..., Result], graph: Graph, *arguments: Hashable) -> Result:
    """`function(graph, *arguments)`, worked out once. The result must not hold the graph."""
    known, key = _results.setdefault(graph, {}), (function, *arguments)
    if key not in known:
        known[key] = function(graph, *arguments)
    result: Result = known[key]
    return result
