"""One state of the app that a step offers: a link's query, and perhaps a graph file."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from engine.generate.result import Recipe as GeneratorRecipe
from engine.graphs.readers import Upload, read_graph
from engine.graphs.record import Graph, Recipe
from engine.workspace.setups import Setup, graph_of
from engine.workspace.setups.graphs import transformed
from engine.workspace.setups.query import is_link, whole_number
from engine.workspace.showing import placed

_SOURCES = {"data", "generator", "edges"}
_MOST_STEPS = 5000


@dataclass(frozen=True)
class Case:
    label: str
    query: str
    line: int
    files: tuple[Upload, ...] = ()
    """A graph file and perhaps its node table, for a query that names no graph."""

    @cached_property
    def setup(self) -> Setup:
        return Setup.from_query(self.query)

    @property
    def graph(self) -> Graph:
        return graph_of(self.setup) or _read(self.files, self.setup.transform)

    @property
    def run_key(self) -> Hashable | None:
        """Equal for cases that train the same run; None if there is no model."""
        setup = self.setup
        if (wanted := setup.training) is None:
            return None
        request = (wanted.model, wanted.task, wanted.seed, frozenset(wanted.changes.items()))
        return self._graph_key, request

    @property
    def generator_key(self) -> Hashable | None:
        """Equal for cases that train the same generator; None if the controls ask for none."""
        views = self.setup.views
        if not {"model", "steps"} <= views.keys():
            return None
        chosen = (views["model"].lower(), views["steps"], views.get("seed", "0"))
        return self._graph_key, chosen, frozenset(self._generator_options.items())

    @property
    def trains(self) -> bool:
        return self.run_key is not None or self.generator_key is not None

    @property
    def generator_recipe(self) -> GeneratorRecipe:
        """What the Generate page's controls ask for."""
        views = self.setup.views
        seed, steps = (
            whole_number(one, views.get(one, "0"), _MOST_STEPS) for one in ("seed", "steps")
        )
        return GeneratorRecipe.of(views["model"], seed, self._generator_options | {"steps": steps})

    @property
    def _generator_options(self) -> dict[str, str]:
        views = self.setup.views
        prefix = f"{views['model'].lower()}."
        return {name.removeprefix(prefix): views[name] for name in views if name.startswith(prefix)}

    @property
    def _graph_key(self) -> Hashable:
        return self.setup.source or self.files, self.setup.transform

    def changed(self, label: str, changes: str) -> Case:
        """With these values in place of its own. An empty one removes it; a whole link, all."""
        if is_link(changes):
            return replace(self, label=label, query=query_of(changes))
        new = parse_qsl(changes, keep_blank_values=True)
        names = {name for name, _ in new}
        gone = names | ({*_SOURCES, "labels"} if names & _SOURCES else set())
        families = tuple(f"{name}." for name in gone & (_SOURCES | {"transform", "method"}))
        kept = [
            (name, value)
            for name, value in parse_qsl(self.query)
            if name not in gone and not name.startswith(families)
        ]
        query = urlencode([pair for pair in (*kept, *new) if pair[1]], safe=",:")
        return replace(self, label=label, query=query)


def query_of(text: str) -> str:
    """A pasted link's path names its page. Its host is of no interest, and is never contacted."""
    if not is_link(text):
        return text
    return f"page={Setup.from_query(text).page}&{urlsplit(text).query}"


@lru_cache(16)
def _read(files: tuple[Upload, ...], transform: Recipe | None) -> Graph:
    graph = placed(read_graph(files[0], nodes=files[1] if len(files) > 1 else None).graph)
    return graph if transform is None else transformed(graph, transform)
