"""What an export says about itself, so that it reads back with nothing left to guess."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from typing import Any, Literal

from engine.errors import UserError
from engine.graphs.record import Source

KEY = "hopscope"
"""The graph attribute that holds the description."""
FILE_NAME = "columns.json"
VERSION = 1


@dataclass(frozen=True)
class ColumnSpec:
    heading: str
    """In the file. It differs from the name where the format needs that for itself."""
    name: str
    kind: Literal["numbers", "categories", "texts", "vectors"]
    names: tuple[str, ...] = ()
    """Of the categories, or of a vector's entries."""
    scaling: Literal["none", "row-sum"] = "none"


@dataclass(frozen=True)
class TableSpec:
    columns: tuple[ColumnSpec, ...] = ()
    features: tuple[str, ...] = ()
    label: str | None = None


@dataclass(frozen=True)
class MembersSpec:
    ids: tuple[str, ...]
    table: TableSpec
    cells: dict[str, list[str]]


@dataclass(frozen=True)
class HyperedgeSpec:
    id: str
    nodes: tuple[str, ...]
    weight: float | None = None


@dataclass(frozen=True)
class Description:
    """The fields from `edge_ids` on are filled in JSON alone."""

    version: int
    name: str
    directed: bool
    nodes: TableSpec
    edges: TableSpec
    edge_types: ColumnSpec | None = None
    weight: str = ""
    display_name: str = ""
    position: tuple[str, str] | None = None
    split: tuple[Literal[0, 1, 2, 3], ...] | None = None
    source: Source | None = None
    notes: tuple[str, ...] = ()
    edge_ids: tuple[int, ...] | None = None
    molecular: bool = False
    dataset: str | None = None
    members: MembersSpec | None = None
    hyperedges: tuple[HyperedgeSpec, ...] | None = None
    inner: dict[str, Any] | None = None
    """A whole node-link document."""

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def parse(cls, document: object, file: str) -> Description:
        """From JSON text, or from the object that it holds."""
        from pydantic import TypeAdapter

        try:
            fields = json.loads(document) if isinstance(document, str) else document
            if isinstance(fields, dict) and fields.get("version", VERSION) > VERSION:
                raise UserError(
                    f"'{file}' comes from a newer Hopscope. Update Hopscope to open it."
                )
            return TypeAdapter(cls).validate_python(fields)
        except (ValueError, TypeError, RecursionError) as error:
            raise damaged(file) from error


def damaged(file: str) -> UserError:
    return UserError(
        f"The '{KEY}' description in '{file}' is damaged, or no longer fits the graph. "
        "Export the graph again, or remove the description."
    )
