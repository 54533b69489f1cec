"""What a link says, and its spelling both ways. docs/sharing.md lists the names."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlencode, urlsplit

from engine.errors import UserError
from engine.explain.result import Question
from engine.figures.scene import Selection
from engine.graphs.datasets import DATASETS
from engine.graphs.generators import GENERATORS
from engine.graphs.record import Recipe
from engine.graphs.transforms import TRANSFORMS
from engine.options import LARGEST_SEED
from engine.registry import Registry
from engine.training.target import Target
from engine.workspace.jobs import TrainingRequest
from engine.workspace.setups.query import Query, is_link, whole_number

PAGES = (
    "graph",
    "train",
    "compare",
    "messages",
    "attention",
    "spectrum",
    "embeddings",
    "explain",
    "generate",
)
_MAKERS: dict[str, Registry[Any]] = {
    "data": DATASETS,
    "generator": GENERATORS,
    "transform": TRANSFORMS,
}
_LARGEST_ID = 2**62
_LAST_STEP = 100_000


@dataclass(frozen=True)
class Sketch:
    """A small graph written out: `a-b,b-c,d`, and classes as `a:red,b:blue`."""

    edges: str
    labels: str = ""


@dataclass(frozen=True)
class Setup:
    """Whatever it leaves out of the graph and the model stays as the desk has it."""

    page: str = "graph"
    source: Recipe | Sketch | None = None
    transform: Recipe | None = None
    copy: str | None = None
    """The token of a graph or run that is kept on this server. It wins over `source`."""
    edited: str | None = None
    """The token of the edited graph on which the run's frozen weights are shown."""
    training: TrainingRequest | None = None
    member: str | None = None
    selection: Selection = field(default_factory=Selection)
    question: Question | None = None
    """Its target is left empty, since the selection says what is explained."""
    beside: tuple[str, ...] = ()
    views: Mapping[str, str] = field(default_factory=dict)
    step: int | None = None
    """Of the animation, counted from 1 as the player does."""

    @classmethod
    def from_query(cls, text: str, page: str = "graph", *, strict: bool = True) -> Setup:
        """From a query, or from a whole link, whose path then names the page.

        Unless `strict`, unknown names are passed over: mail programs add their own to links.
        """
        if is_link(text):
            address = urlsplit(text)
            last = address.path.rpartition("/")[2]
            text, page = address.query, last if last in PAGES else "graph"
        query = Query(text)
        page = (query.one("page") or page).lower()
        if page not in PAGES:
            raise UserError(f"There is no page '{page[:40]}'. Choose one of: {', '.join(PAGES)}.")
        edge_ids = (whole_number("edge", one, _LARGEST_ID) for one in query.every("edge"))
        setup = cls(
            page=page,
            source=_source(query),
            transform=_recipe(query, "transform"),
            copy=query.one("copy"),
            edited=query.one("edited"),
            training=_training(query),
            member=query.one("graph"),
            selection=Selection(query.every("node"), tuple(edge_ids)),
            question=_question(query),
            beside=query.every("beside"),
            views=query.group("show"),
            step=query.whole("step", _LAST_STEP),
        )
        if strict:
            query.finish()
        return setup

    def to_query(self) -> str:
        """Without the page, which a link has as its path."""
        given = [(name, value) for name, value in self._pairs() if value not in (None, "")]
        return urlencode(given, safe=",:")

    def _pairs(self) -> Iterator[tuple[str, object]]:
        if isinstance(self.source, Sketch):
            yield from (("edges", self.source.edges), ("labels", self.source.labels))
        for recipe in (self.source, self.transform):
            if isinstance(recipe, Recipe):
                yield from _with_options(recipe.kind, recipe.name, recipe.changes)
        yield from (("copy", self.copy), ("edited", self.edited))
        if training := self.training:
            yield from _with_options("model", training.model, training.changes.items())
            yield from (("task", training.task), ("seed", training.seed))
        yield "graph", self.member
        yield from (("node", node) for node in self.selection.nodes)
        yield from (("edge", edge) for edge in self.selection.edges)
        if question := self.question:
            yield from _with_options("method", question.method, question.options)
            yield from (("class", question.class_name), ("versus", question.versus))
            yield "method-seed", question.seed or None
        yield from (("beside", method) for method in self.beside)
        yield from _with_options("show", None, self.views.items())
        yield "step", self.step


def _with_options(
    key: str, name: str | None, options: Iterable[tuple[str, object]]
) -> list[tuple[str, object]]:
    return [(key, name), *((f"{key}.{option}", value) for option, value in options)]


def _source(query: Query) -> Recipe | Sketch | None:
    edges = query.one("edges")
    sketch = None if edges is None else Sketch(edges, query.one("labels") or "")
    given = [one for one in (_recipe(query, "data"), _recipe(query, "generator"), sketch) if one]
    if len(given) > 1:
        raise UserError("The link names two graphs. Keep one of data, generator and edges.")
    return given[0] if given else None


def _recipe(query: Query, kind: Literal["data", "generator", "transform"]) -> Recipe | None:
    if (name := query.one(kind)) is None:
        return None
    maker = _MAKERS[kind][name]
    options = maker.options.updated(query.group(kind))
    return Recipe(kind, maker.name, options.changes_from(maker.options))


def _training(query: Query) -> TrainingRequest | None:
    if (model := query.one("model")) is None:
        return None
    seed = query.whole("seed", LARGEST_SEED) or 0
    return TrainingRequest(model, query.one("task"), seed, query.group("model"))


def _question(query: Query) -> Question | None:
    if (method := query.one("method")) is None:
        return None
    return Question(
        Target(),
        method,
        query.whole("method-seed", LARGEST_SEED) or 0,
        query.one("class"),
        query.one("versus"),
        tuple(query.group("method").items()),
    )
