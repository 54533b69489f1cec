"""What the canvas reports, checked, and delivered once each and in order."""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock

from engine.errors import UserError
from engine.figures.scene import Selection
from engine.graphs.edits import (
    AddEdge,
    AddNode,
    DeleteEdges,
    DeleteNodes,
    Edit,
    MoveNodes,
    PaintClass,
    RenameNode,
)
from engine.graphs.record import Graph

_LONGEST_NAME = 200
_UNREADABLE = "The canvas sent something that could not be read. Reload the page."


@dataclass(frozen=True)
class Find:
    """A search for a node that is not among those drawn."""

    text: str

    def node_id(self, graph: Graph) -> str:
        if graph.has_node(self.text):
            return self.text
        wanted = self.text.casefold()
        for texts in (graph.node_ids, graph.node_names or ()):
            for node_id, text in zip(graph.node_ids, texts, strict=False):
                if text.casefold() == wanted:
                    return node_id
        raise UserError(f"No node has the id or name '{self.text}'.")


@dataclass(frozen=True)
class Open:
    node_id: str


@dataclass(frozen=True)
class Expand:
    """Asks for a node's neighbours, where only a part of the graph is drawn."""

    node_id: str


@dataclass(frozen=True)
class Centre:
    node_id: str


@dataclass(frozen=True)
class Undo:
    pass


@dataclass(frozen=True)
class Redo:
    pass


@dataclass(frozen=True)
class Gesture:
    """Edits that belong together, and are undone together."""

    edits: tuple[Edit, ...]


Request = Selection | Find | Open | Expand | Centre | Undo | Redo
Event = Gesture | Request


def read_action(raw: list[object]) -> list[Event]:
    """An action's edits come first, since its selection may name a node that they add."""
    parts = [_read_part(one) for one in raw]
    edits = tuple(part for part in parts if not isinstance(part, Request))
    requests = [part for part in parts if isinstance(part, Request)]
    return [Gesture(edits), *requests] if edits else [*requests]


def _read_part(raw: object) -> Request | Edit:
    match raw:
        case {"type": "select", "nodes": nodes, "edges": edges}:
            return Selection(_ids(nodes), _edge_ids(edges))
        case {"type": "find", "text": str(text)}:
            return Find(text)
        case {"type": "open", "id": str(node_id)}:
            return Open(node_id)
        case {"type": "expand", "id": str(node_id)}:
            return Expand(node_id)
        case {"type": "centre", "id": str(node_id)}:
            return Centre(node_id)
        case {"type": "undo"}:
            return Undo()
        case {"type": "redo"}:
            return Redo()
        case {"type": "add-node", "id": node_id, "point": point}:
            return AddNode(_name(node_id), *_point(point))
        case {"type": "add-edge", "source": str(source), "target": str(target)}:
            return AddEdge(source, target)
        case {"type": "move", "ids": list(ids), "points": list(points)} if len(ids) == len(points):
            return MoveNodes(_ids(ids), tuple(map(_point, points)))
        case {"type": "rename", "id": str(node_id), "name": name}:
            return RenameNode(node_id, _name(name))
        case {"type": "delete-nodes", "ids": ids}:
            return DeleteNodes(_ids(ids))
        case {"type": "delete-edges", "ids": ids}:
            return DeleteEdges(_edge_ids(ids))
        case {"type": "paint", "ids": ids, "name": name}:
            return PaintClass(_ids(ids), None if name is None else _name(name))
    raise UserError(_UNREADABLE)


def _ids(raw: object) -> tuple[str, ...]:
    if isinstance(raw, list) and all(isinstance(one, str) for one in raw):
        return tuple(raw)
    raise UserError(_UNREADABLE)


def _edge_ids(raw: object) -> tuple[int, ...]:
    if isinstance(raw, list) and all(type(one) is int and 0 <= one < 2**63 for one in raw):
        return tuple(raw)
    raise UserError(_UNREADABLE)


def _point(raw: object) -> tuple[float, float]:
    match raw:
        case [int(x) | float(x), int(y) | float(y)] if abs(x) < 1e300 and abs(y) < 1e300:
            return float(x), float(y)
    raise UserError(_UNREADABLE)


def _name(raw: object) -> str:
    if not isinstance(raw, str):
        raise UserError(_UNREADABLE)
    if not 0 < len(raw) <= _LONGEST_NAME:
        raise UserError(f"A name needs from 1 to {_LONGEST_NAME} characters.")
    return raw


def graph_held(message: object) -> object:
    """The id of the graph that the canvas keeps a copy of, by its own word."""
    return message.get("holds") if isinstance(message, dict) else None


@dataclass
class Inbox:
    """The server's end of a canvas's queue.

    The browser numbers each action, and repeats it in every message until it is acknowledged.
    """

    interruption: type[BaseException]
    """What cuts a handler short when a newer run starts. Only then is an event tried again."""
    token: str = field(default_factory=lambda: secrets.token_hex(8))
    """Tells this inbox from one that a restart ended, to which an old message may be addressed."""
    acknowledged: int = 0
    refused: int = 0
    refusal: str = ""
    _handled: int = 0
    """How many events of an interrupted action are already done."""
    _lock: Lock = field(default_factory=Lock)

    def deliver(self, message: object, handle: Callable[[Event], None]) -> None:
        """Hand over the events of each action that is new."""
        with self._lock:
            for action in self._actions(message):
                match action:
                    case {"revision": int(revision), "events": list(events)}:
                        if revision > self.acknowledged:
                            self._run(revision, events, handle)

    def _actions(self, message: object) -> list[object]:
        match message:
            case {"token": self.token, "actions": list(actions)}:
                return actions
        return []

    def _run(self, revision: int, events: list[object], handle: Callable[[Event], None]) -> None:
        interrupted = False
        try:
            for event in read_action(events)[self._handled :]:
                handle(event)
                self._handled += 1
        except UserError as error:
            self.refused, self.refusal = revision, str(error)
        except self.interruption:
            interrupted = True
            raise
        finally:
            if not interrupted:
                self.acknowledged, self._handled = revision, 0
