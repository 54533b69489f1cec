"""Try changes on a copy of the graph, and see the prediction before and after."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from engine.errors import UserError
from engine.explain.result import Question
from engine.explain.what_if import WhatIf, known_elements, stored_features
from engine.figures.explanations.names import edge_name, part_title, target_name
from engine.figures.explanations.scenes import Picture
from engine.figures.explanations.tables import strongest
from engine.figures.explanations.what_if import before_and_after_chart, what_if_scene
from engine.figures.predictions import say_prediction
from engine.figures.scene import Selection
from engine.graphs.arrays import Floats
from engine.graphs.naming import node_name
from engine.graphs.record import Graph
from engine.training.predictor import Predictor
from pages.widgets.binding import bound
from pages.widgets.explain.board import Board
from pages.widgets.explain.question import FIRST_METHOD
from pages.widgets.jobs import GLANCE_SECONDS
from pages.widgets.stage import member_picker
from pages.widgets.text import plain

_KEY = "explain/what-if"
_MOST_OFFERED = 300


@dataclass
class _Trying:
    """The changes being tried for one target. They end when it or the graph changes."""

    about: object
    changes: WhatIf = WhatIf()  # noqa: RUF009  (frozen, so safe to share)
    prediction: Floats | None = None
    refusal: str | None = None


def what_if_view(board: Board) -> None:
    member_picker(board.desk)
    question = Question(board.target, FIRST_METHOD)
    board.inquiry.attend_to([question])
    explanation = board.outcome(board.inquiry.explain(question), "Ranking…", GLANCE_SECONDS)
    if explanation is None:
        return
    about = (board.applied, board.target)
    if _KEY not in st.session_state or st.session_state[_KEY].about != about:
        st.session_state[_KEY] = _Trying(about)
    _Panel(board, board.picture(explanation), st.session_state[_KEY]).show()


@dataclass(frozen=True)
class _Panel:
    board: Board
    picture: Picture
    trying: _Trying

    def show(self) -> None:
        picture, changes, objective = self.picture, self.trying.changes, self.picture.objective
        before = self.board.applied.predictor.predict(self.board.target)
        untouched = changes == WhatIf()
        after = before if untouched or self.trying.prediction is None else self.trying.prediction
        said = say_prediction(objective, before)
        said += "" if untouched else f" becomes {say_prediction(objective, after)}"
        caption = f"For {target_name(picture.graph, self.board.target)}: {said}"
        self.board.draw(what_if_scene(picture, changes, caption), self._toggle)
        if objective.kind == "regression":
            st.metric(plain(objective.names[0]), f"{after[0]:.4g}", f"{after[0] - before[0]:+.3g}")
        else:
            st.html(before_and_after_chart(objective.names, before, after))
        self._switches()
        title = "Add a bond, or change an atom" if picture.graph.molecular else "Add an edge"
        # Filled only when open: its long lists would double the browser's work for each click.
        fold = st.expander(title, type="compact", key=f"{_KEY}/additions", on_change="rerun")
        if fold.open:
            with fold:
                self._additions()
        if self.trying.refusal:
            st.warning(plain(self.trying.refusal))
        with st.container(horizontal=True, gap="xsmall"):
            st.button("Start again", on_click=self._try, args=(WhatIf(),), disabled=untouched)
            keeping = "Edits the graph. Undo is on the Graph page."
            st.button("Keep in the graph", on_click=self._keep, disabled=untouched, help=keeping)
        st.caption(
            "Click an edge or a node to switch it off, and again to bring it back. "
            "The weights stay frozen, and features derived from structure follow the change. "
            "To ask about another target, choose it in another view."
        )

    def _switches(self) -> None:
        graph, explanation = self.picture.graph, self.picture.explanation
        rows = explanation.edge_rows[strongest(explanation, "edges")[:_MOST_OFFERED]]
        self._switch(
            "edges_off",
            f"{part_title(graph, 'edges')} off",
            graph.edge_ids[rows].tolist(),
            lambda edge_id: edge_name(graph, int((graph.edge_ids == edge_id).argmax())),
        )
        rows = explanation.node_rows[strongest(explanation, "nodes")[:_MOST_OFFERED]]
        self._switch(
            "nodes_off",
            f"{part_title(graph, 'nodes')} off",
            [graph.node_ids[row] for row in rows if row not in self.picture.anchors],
            self._node_name,
        )
        stored = stored_features(self.board.applied.run.encoding)
        names = (explanation.feature_names[one] for one in strongest(explanation, "features"))
        if features := [name for name in names if name in stored]:
            self._switch("features_off", "Features off", features, str)

    def _additions(self) -> None:
        graph, changes = self.picture.graph, self.trying.changes
        nodes = [graph.node_ids[row] for row in self._nearest_rows()]
        look: dict[str, Any] = {"index": None, "label_visibility": "collapsed"}
        named = {**look, "format_func": self._node_name}
        with st.container(horizontal=True, gap="xsmall"):
            source = st.selectbox("From", nodes, placeholder="From", **named)
            target = st.selectbox("To", nodes, placeholder="To", accept_new_options=True, **named)
            joined = replace(changes, new_edges=(*changes.new_edges, (source or "", target or "")))
            st.button("Join", on_click=self._try, args=(joined,), disabled=not (source and target))
        if graph.molecular and (elements := known_elements(self.board.applied.run.encoding)):
            with st.container(horizontal=True, gap="xsmall"):
                atom = st.selectbox("Atom", nodes, placeholder="Atom", **named)
                element = st.selectbox("Element", elements, placeholder="Element", **look)
                new = dict(changes.new_elements) | {atom or "": element or ""}
                changed = replace(changes, new_elements=tuple(new.items()))
                st.button(
                    "Change", on_click=self._try, args=(changed,), disabled=not (atom and element)
                )

    def _nearest_rows(self) -> list[int]:
        """The target and its field, then others; any id can be typed."""
        everyone = range(min(self.picture.graph.node_count, _MOST_OFFERED))
        field = self.picture.explanation.node_rows[:_MOST_OFFERED].tolist()
        return list(dict.fromkeys([*self.picture.anchors.tolist(), *field, *everyone]))

    def _switch(
        self, field: str, label: str, options: Sequence[Any], name: Callable[[Any], str]
    ) -> None:
        chosen = getattr(self.trying.changes, field)

        def choose(now: list[Any]) -> None:
            changed: dict[str, Any] = {field: tuple(now)}
            self._try(replace(self.trying.changes, **changed))

        st.multiselect(
            label,
            list(dict.fromkeys([*options, *chosen])),
            format_func=name,
            **bound(f"{_KEY}/{field}", list(chosen), choose),
            placeholder=f"{label}, strongest first",
            label_visibility="collapsed",
        )

    def _node_name(self, node_id: str) -> str:
        graph = self.picture.graph
        return node_name(graph, graph.node_row(node_id)) if graph.has_node(node_id) else node_id

    def _toggle(self, selection: Selection) -> None:
        changes, graph = self.trying.changes, self.picture.graph
        if (
            selection.node is not None
            and graph.node_row(selection.node) not in self.picture.anchors
        ):
            self._try(replace(changes, nodes_off=_toggled(changes.nodes_off, selection.node)))
        elif selection.edges and not selection.nodes:
            self._try(replace(changes, edges_off=_toggled(changes.edges_off, selection.edges[-1])))

    def _try(self, changes: WhatIf) -> None:
        try:
            self.trying.prediction = self._prediction(changes)
        except UserError as error:
            self.trying.refusal = str(error)
        else:
            self.trying.changes, self.trying.refusal = changes, None

    def _edited(self, changes: WhatIf) -> Graph:
        encoding = self.board.applied.run.encoding
        return changes.apply(self.picture.graph, encoding, self.picture.explanation.node_rows)

    def _prediction(self, changes: WhatIf) -> Floats:
        return Predictor(self.board.applied.run, self._edited(changes)).predict(self.board.target)

    def _keep(self) -> None:
        desk, edited = self.board.desk, self._edited(self.trying.changes)
        if desk.graph.graph_count > 1:
            desk.branch_member(edited)
        else:
            desk.replace_graph(edited)


def _toggled(chosen: tuple[Any, ...], item: Any) -> tuple[Any, ...]:
    return tuple(one for one in chosen if one != item) if item in chosen else (*chosen, item)
