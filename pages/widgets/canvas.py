"""The live graph canvas as a Streamlit widget. Its browser half is in assets/canvas/."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import count

import streamlit as st
from streamlit.runtime.scriptrunner import StopException

from engine.figures.events import (
    Centre,
    Event,
    Expand,
    Find,
    Gesture,
    Inbox,
    Open,
    Redo,
    Undo,
    graph_held,
)
from engine.figures.excerpt import too_large
from engine.figures.payload import scene_payload
from engine.figures.scene import Scene, Selection
from engine.figures.vicinity import Vicinity
from engine.graphs.edits import MoveNodes
from engine.graphs.record import Graph
from pages.widgets.assets import assets_address, loader

_WANTED_STEP = "wanted step"
_serials = count()
_component = st.components.v2.component("hopscope_canvas", js=loader("canvas"))


@dataclass(frozen=True)
class Editor:
    """Turns on the drawing tools. The page keeps the graph and its history."""

    on_edit: Callable[..., object]
    """Called with the one or more edits of a gesture, which make one step of the history."""
    on_undo: Callable[[], object]
    on_redo: Callable[[], object]
    can_undo: bool = False
    can_redo: bool = False


@dataclass(frozen=True)
class _Handlers:
    graph: Graph
    vicinity: Vicinity
    on_select: Callable[[Selection], object] | None
    on_move: Callable[[MoveNodes], object] | None
    on_open: Callable[[str], object] | None
    editor: Editor | None

    def __call__(self, event: Event) -> None:
        match event:
            case Selection() if self.on_select:
                self.on_select(event)
            case Find() if self.on_select:
                self.on_select(Selection((event.node_id(self.graph),)))
            case Gesture() if self.editor:
                self.editor.on_edit(*event.edits)
            case Gesture(edits=(MoveNodes() as move,)) if self.on_move:
                self.on_move(move)
            case Open() if self.on_open:
                self.on_open(event.node_id)
            case Expand():
                self.vicinity.expand(event.node_id)
            case Centre():
                self.vicinity.centre_on(event.node_id)
            case Undo() if self.editor:
                self.editor.on_undo()
            case Redo() if self.editor:
                self.editor.on_redo()


def want_step(number: int | None) -> None:
    """Have the canvas's animation rest at this step, counted from 1; or with none, play."""
    st.session_state[_WANTED_STEP] = (
        {"serial": next(_serials), "index": number - 1} if number else None
    )


def graph_canvas(
    scene: Scene,
    *,
    key: str,
    height: int = 560,
    on_select: Callable[[Selection], object] | None = None,
    on_move: Callable[[MoveNodes], object] | None = None,
    on_open: Callable[[str], object] | None = None,
    editor: Editor | None = None,
) -> None:
    """Show a scene. Callbacks run before the script; a `UserError` in one shows on the canvas."""
    inbox: Inbox = st.session_state.setdefault(f"{key}/inbox", Inbox(StopException))
    vicinity: Vicinity = st.session_state.setdefault(f"{key}/vicinity", Vicinity())
    handlers = _Handlers(scene.graph, vicinity, on_select, on_move, on_open, editor)

    def message() -> object:
        return st.session_state.get(key, {}).get("outbox")

    def receive() -> None:
        inbox.deliver(message(), handlers)

    payload = scene_payload(scene, vicinity)
    graph_id = str(hash(payload.graph))
    # The graph is most of an answer, and a click seldom changes it.
    if graph_held(message()) == graph_id:
        payload = replace(payload, graph="")
    # A neighbourhood that was laid out by itself has no positions in the whole graph to change.
    placed = scene.graph.positions is not None or not too_large(scene.graph)
    settings = {
        "key": key,
        "graphId": graph_id,
        "height": height,
        "token": inbox.token,
        "acknowledged": inbox.acknowledged,
        "refused": inbox.refused,
        "refusal": inbox.refusal,
        "reportsSelection": on_select is not None,
        "reportsMoves": placed and (on_move is not None or editor is not None),
        "wantedStep": st.session_state.get(_WANTED_STEP),
        "served": True,
        "opens": on_open is not None,
        "editor": editor and {"canUndo": editor.can_undo, "canRedo": editor.can_redo},
    }
    _component(
        key=key,
        data={**asdict(payload), "assets": assets_address(), "settings": settings},
        on_outbox_change=receive,
    )
    # A newer run can cut a callback short, and Streamlit does not call it again.
    receive()
    if inbox.acknowledged != settings["acknowledged"]:
        st.rerun()
