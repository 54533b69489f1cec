"""CSV that a spreadsheet opens without running anything in it."""

from __future__ import annotations

import csv
import io
import re
import zipfile

import pandas as pd

from engine.errors import UserError
from engine.graphs.description import FILE_NAME
from engine.graphs.record import Graph
from engine.graphs.writers.flat import Headings, flatten

_FORMULA = re.compile(r"[\t\r]|\s*'*[=+@-]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_NOT_KEPT = re.compile(r"^\s|\s\Z|[\r\0]")
_GEPHI = Headings("Label", "Weight", "Kind", reserved_for_edges=("id", "source", "target", "type"))


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """The table without its index. An apostrophe goes before text that would be a formula."""
    safe = frame.copy()
    for place, kind in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            safe.isetitem(place, frame.iloc[:, place].astype(object).map(_as_text))
    safe.columns = pd.Index([_as_text(name) for name in frame.columns])
    # The byte-order mark is how Excel knows that the text is UTF-8.
    return safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def write_tables(graph: Graph) -> bytes:
    """A zip of the edge table and the node table, as Gephi names their columns."""
    flat = flatten(graph, _GEPHI)
    texts = [flat.node_ids, *flat.nodes.columns.values(), *flat.edges.columns.values()]
    for text in (text for column in texts if isinstance(column, list) for text in column):
        if _NOT_KEPT.search(text):
            raise UserError(
                f"CSV would not read {text[:40]!r} back the same, because of a space at one end "
                "or a control character. Export it as JSON."
            )
    kinds = ["Directed" if graph.directed else "Undirected"] * graph.edge_count
    edges = flat.edges.frame({"Source": flat.sources, "Target": flat.targets, "Type": kinds})
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("edges.csv", csv_bytes(edges))
        archive.writestr("nodes.csv", csv_bytes(flat.nodes.frame({"Id": flat.node_ids})))
        archive.writestr(FILE_NAME, flat.description.to_json())
    return packed.getvalue()


def _as_text(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value
