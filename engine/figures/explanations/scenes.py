"""An explanation's scores on the graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.explain.checks.ranking import best_first, merits
from engine.explain.result import Explanation, Scored
from engine.figures.explanations.names import headline, target_rows
from engine.figures.incidence import incidence_of
from engine.figures.palette import ByAmount, BySign, largest_magnitude
from engine.figures.scene import Detail, Link, Scene
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph
from engine.graphs.table import Numbers
from engine.training.run import Objective

FADED = 0.12
_FAINT = 0.3
LEGIBLE_NODES = 150
STRONGEST_IN_A_CROWD = 40


@dataclass(frozen=True, eq=False)
class Picture:
    """One explanation on the graph, or the member of a collection, that holds its target."""

    graph: Graph
    objective: Objective
    explanation: Explanation

    @cached_property
    def anchors(self) -> Ints:
        return np.array(target_rows(self.graph, self.explanation.question.target), dtype=int)

    @property
    def headline(self) -> str:
        return headline(self.graph, self.objective, self.explanation)

    def merits(self, part: Scored) -> Floats:
        return merits(self.explanation, part, self.objective.kind == "regression")

    def nodes(self, scores: Floats) -> NodeStyle:
        """For these scores of the field's nodes, on the scale of the final ones."""
        final, rows = self.explanation.node_scores, self.explanation.node_rows
        size = 0.8 + 0.6 * _shares(scores, final)
        return NodeStyle(rows, fill=self._colouring("Node score", scores, final), size=size)

    def edges(self, scores: Floats) -> EdgeStyle:
        if not len(self.explanation.edge_rows):
            return EdgeStyle()
        return EdgeStyle(self.explanation.edge_rows, *self._edge_look(scores))

    def scene(self) -> Scene:
        explanation = self.explanation
        rows, scores = explanation.edge_rows, explanation.edge_scores
        return Scene(
            self.graph,
            self.nodes(explanation.node_scores),
            self._among_faint(rows, *self._edge_look(scores)) if len(rows) else EdgeStyle(),
            focus=shared_focus([self]),
            edge_details=self._directions(),
            links=self._candidate_link(),
            links_title="the pair explained",
            caption=self.headline,
        )

    def _edge_look(self, scores: Floats) -> tuple[BySign | ByAmount, Floats]:
        final = self.explanation.edge_scores
        return self._colouring("Edge score", scores, final), 1.6 + 5.5 * _shares(scores, final)

    def _among_faint(self, rows: Ints, colour: BySign | ByAmount, width: Floats) -> EdgeStyle:
        """These edges, then the field's others, which in their plain look would stand out more."""
        nodes = self.explanation.node_rows
        touching = incidence_of(self.graph).edges_at(nodes)
        others = np.setdiff1d(
            touching[np.isin(self.graph.edges[:, touching], nodes).all(axis=0)], rows
        )

        def padded(values: Floats | Ints, rest: float) -> Floats:
            return np.concatenate([values, np.full(len(others), rest)])

        return EdgeStyle(
            np.concatenate([rows, others]),
            replace(colour, values=padded(colour.values, np.nan)),
            padded(width, 1),
            padded(np.ones(len(rows)), 1.0 if self.graph.molecular else _FAINT),
        )

    def _colouring(self, title: str, scores: Floats, final: Floats) -> BySign | ByAmount:
        if self.explanation.signed:
            return BySign(title, scores, largest_magnitude([final]))
        low, high = float(final.min(initial=0)), float(final.max(initial=0))
        return ByAmount(title, scores, (low, high if high > low else low + 1))

    def _directions(self) -> tuple[Detail, ...]:
        directions = self.explanation.edge_directions
        if directions is None or self.graph.directed:
            return ()
        both = np.full((self.graph.edge_count, 2), np.nan)
        both[self.explanation.edge_rows] = directions
        return Numbers("First to second", both[:, 0]), Numbers("Second to first", both[:, 1])

    def _candidate_link(self) -> tuple[Link, ...]:
        pair = self.explanation.question.target.link
        if pair is None or len(self.graph.edge_rows(*pair)):
            return ()
        return (Link(*self.anchors.tolist()),)


def shared_focus(pictures: Sequence[Picture]) -> Ints | None:
    """The receptive field or, if that is a crowd, whatever any of the pictures finds strongest."""
    graph, field = pictures[0].graph, pictures[0].explanation.node_rows
    if graph.molecular or len(field) == graph.node_count <= LEGIBLE_NODES:
        return None
    if len(field) <= LEGIBLE_NODES:
        return field
    rows = [pictures[0].anchors]
    for picture in pictures:
        explanation = picture.explanation
        strongest = [best_first(picture.merits("edges"))[:STRONGEST_IN_A_CROWD]]
        if explanation.signed:
            strongest.append(np.argsort(explanation.edge_scores)[: STRONGEST_IN_A_CROWD // 4])
        rows.append(graph.edges[:, explanation.edge_rows[np.concatenate(strongest)]].ravel())
        if not len(explanation.edge_rows):
            rows.append(field[best_first(picture.merits("nodes"))[:STRONGEST_IN_A_CROWD]])
    return np.unique(np.concatenate(rows))


def _shares(scores: Floats, final: Floats) -> Floats:
    return np.minimum(np.abs(scores) / largest_magnitude([final]), 1)
