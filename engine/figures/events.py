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
class Undo:
    pass


@dataclass(frozen=True)
class Redo:
    pass


Event = Selection | Find | Open | Undo | Redo | Edit


def read_event(raw: object) -> Event:
    match raw:
        case {"type": "select", "nodes": nodes, "edges": edges}:
            return Selection(_ids(nodes), _edge_ids(edges))
        case {"type": "find", "text": str(text)}:
            return Find(text)
        case {"type": "open", "id": str(node_id)}:
            return Open(node_id)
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


@dataclass
class Inbox:
    """The server's end of a canvas's queue.

    The browser numbers each action, and repeats it in every message until it is acknowledged.
    An action holds one or more events, which belong together and are undone together.
    """

    token: str = field(default_factory=lambda: secrets.token_hex(8))
    """Tells this inbox from one that a restart ended, to which an old message may be addressed."""
    acknowledged: int = 0
    refused: int = 0
    refusal: str = ""
    _lock: Lock = field(default_factory=Lock)

    def deliver(self, message: object, handle: Callable[[list[Event]], None]) -> bool:
        """Hand over each action that is new, and say whether there was one."""
        with self._lock:
            before = self.acknowledged
            for action in self._actions(message):
                match action:
                    case {"revision": int(revision), "events": list(events)}:
                        if revision > self.acknowledged:
                            self._run(revision, events, handle)
            return self.acknowledged > before

    def _actions(self, message: object) -> list[object]:
        match message:
            case {"token": self.token, "actions": list(actions)}:
                return actions
        return []

    def _run(
        self, revision: int, events: list[object], handle: Callable[[list[Event]], None]
    ) -> None:
        try:
            handle([read_event(event) for event in events])
        except UserError as error:
            self.refused, self.refusal = revision, str(error)
        except Exception:
            # A fault must not block the queue. An interrupted script is no Exception: it retries.
            self.acknowledged = revision
            raise
        self.acknowledged = revision
