"""A drawing of the user's, and the ways in which the generator carries it on."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.figures.generation.cards import completion_card
from engine.figures.generation.construction import completion_scene
from engine.figures.scene import Scene, Selection
from engine.generate.completion import as_drawing, complete, opening
from engine.generate.examples import Examples
from engine.generate.result import TrainedGenerator
from engine.graphs.edits import Edit, History, SetDisplayName, SetEdgeType
from engine.graphs.molecules import BOND_TYPES
from engine.graphs.readers.reading import counted
from engine.graphs.record import Graph
from engine.workspace.generation import Studio
from pages.widgets.canvas import Editor, graph_canvas
from pages.widgets.generate.cards import card_grid, editor_button
from pages.widgets.generate.playback import play
from pages.widgets.generate.subject import Subject
from pages.widgets.graph.panels import refusable, show_refusal
from pages.widgets.stage import STAGE_HEIGHT
from pages.widgets.state import current_desk
from pages.widgets.text import plain

_SHOWN = 6
_WATCHED, _ROUND, _SELECTION = "generate watched", "generate round", "generate selection"

_completions = lru_cache(maxsize=8)(complete)


@dataclass(frozen=True)
class _Sketch:
    """It reads the studio afresh each time, so a callback from an earlier run is never stale."""

    studio: Studio
    examples: Examples

    @property
    def history(self) -> History:
        kept = self.studio.sketch(self.examples.vocabulary.molecular)
        if kept is None:
            self.studio.redraw(kept := History(opening(self.examples)))
        return kept

    @property
    def selection(self) -> Selection:
        graph, chosen = self.history.graph, st.session_state.get(_SELECTION, Selection())
        edges = graph.edge_ids[np.isin(graph.edge_ids, chosen.edges)]
        return Selection(tuple(filter(graph.has_node, chosen.nodes)), tuple(edges.tolist()))

    def edit(self, *edits: Edit) -> None:
        self.studio.redraw(self.history.apply(*edits))

    def start_from(self, graph: Graph) -> None:
        self.studio.redraw(self.history.push(as_drawing(graph, self.examples)))
        _stop_watching()

    def watch(self, place: int) -> None:
        st.session_state[_WATCHED] = (self.history.graph, place)

    def show(self) -> None:
        history = self.history
        editor = Editor(
            self.edit,
            lambda: self.studio.redraw(self.history.undo()),
            lambda: self.studio.redraw(self.history.redo()),
            history.can_undo,
            history.can_redo,
        )
        graph_canvas(
            Scene(history.graph, selection=self.selection, caption="Your drawing"),
            key="stage",
            height=STAGE_HEIGHT,
            on_select=lambda chosen: st.session_state.update({_SELECTION: chosen}),
            editor=editor,
        )


def complete_view(subject: Subject, trained: TrainedGenerator, picture: DeltaGenerator) -> None:
    sketch, vocabulary = _Sketch(subject.studio, trained.examples), trained.examples.vocabulary
    drawing = sketch.history.graph
    watched_drawing, watched = st.session_state.get(_WATCHED, (None, None))
    watched = watched if watched_drawing is drawing else None
    show_refusal()
    if watched is None:
        # In a container of its own the canvas starts anew, and frames the graph clear of the tools.
        with picture.container():
            sketch.show()
        _tools(sketch, trained)
    completions = _completions(trained, drawing, _SHOWN, st.session_state.get(_ROUND, 0))
    if watched is not None:
        scene = completion_scene(trained, completions[watched])
        play(scene, picture)
        with st.container(horizontal=True, gap="xsmall"):
            st.button("Back to the drawing", icon=":material/arrow_back:", on_click=_stop_watching)
            editor_button(scene.graph)
    cards = [completion_card(one, vocabulary) for one in completions]
    titles = [str(place + 1) for place in range(_SHOWN)]
    card_grid("completions", titles, cards, sketch.watch, watched)
    st.button("Six others", icon=":material/refresh:", on_click=_next_round, type="tertiary")
    noun, yours = ("atom", "") if vocabulary.molecular else ("node", " (orange)")
    st.caption(
        f"Draw on the canvas, and {trained.recipe.declaration.title} carries on from your "
        f"{counted(drawing.node_count, noun)}{yours}. It keeps all that you drew. "
        "Click a result to watch it grow."
    )


def _tools(sketch: _Sketch, trained: TrainedGenerator) -> None:
    drawing, shown = sketch.history.graph, current_desk().shown
    has_room = 0 < shown.node_count < trained.outline.most_nodes
    with st.container(horizontal=True, gap="xsmall"):
        nothing = drawing.take_nodes(np.zeros(0, dtype=int))
        st.button(
            "Clear", icon=":material/ink_eraser:", on_click=sketch.start_from, args=(nothing,)
        )
        st.button(
            "Use my current graph",
            on_click=refusable(sketch.start_from),
            args=(shown,),
            disabled=not has_room,
            help=f"The one on the Graph page, if it has under {trained.outline.most_nodes} nodes.",
        )
    if drawing.molecular:
        _chemistry_tools(sketch)


def _chemistry_tools(sketch: _Sketch) -> None:
    selection, key = sketch.selection, "generate set"

    def apply() -> None:
        value, st.session_state[key] = st.session_state[key], None
        if value in BOND_TYPES:
            sketch.edit(SetEdgeType(selection.edges, value))
        elif value:
            sketch.edit(*(SetDisplayName(node, value) for node in selection.nodes))

    st.pills(
        "Select atoms or bonds to change them",
        BOND_TYPES if selection.edges else sketch.examples.vocabulary.elements,
        format_func=plain,
        key=key,
        on_change=refusable(apply),
        disabled=selection == Selection(),
    )


def _stop_watching() -> None:
    st.session_state.pop(_WATCHED, None)


def _next_round() -> None:
    st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
