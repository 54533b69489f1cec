"""The formats to which a graph can be exported, and what each cannot hold."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum

from engine.errors import UserError
from engine.graphs.record import Graph
from engine.graphs.writers.node_link import write_json
from engine.graphs.writers.spreadsheet import write_tables
from engine.graphs.writers.xml_graphs import write_gexf, write_graphml


class Format(StrEnum):
    GRAPHML = "GraphML"
    GEXF = "GEXF"
    CSV = "CSV"
    JSON = "JSON"


@dataclass(frozen=True)
class Export:
    file_name: str
    content: bytes


_WRITERS = {
    Format.GRAPHML: (write_graphml, "graphml"),
    Format.GEXF: (write_gexf, "gexf"),
    Format.CSV: (write_tables, "zip"),
    Format.JSON: (write_json, "json"),
}


def obstacle(graph: Graph, file_format: Format) -> str | None:
    """Why this format cannot hold this kind of graph, if it cannot."""
    kinds = {
        "a collection of graphs": graph.graph_count != 1,
        "hyperedges": graph.hyperedges is not None and bool(graph.hyperedges.ids),
        "graphs inside nodes": graph.inner is not None and graph.inner.graph_count > 0,
    }
    unheld = [kind for kind, present in kinds.items() if present]
    if file_format == Format.JSON or not unheld:
        return None
    return f"A {file_format} export cannot hold {' or '.join(unheld)}. Export it as JSON."


def export_name(graph: Graph, file_format: Format) -> str:
    return f"{file_stem(graph.name)}.{_WRITERS[file_format][1]}"


def file_stem(title: str) -> str:
    """A title as the start of a file name that every system accepts."""
    return re.sub(r"[^\w.-]+", "-", title)[:80].strip(".-") or "graph"


def export_graph(graph: Graph, file_format: Format) -> Export:
    if reason := obstacle(graph, file_format):
        raise UserError(reason)
    write, _ = _WRITERS[file_format]
    return Export(export_name(graph, file_format), write(graph))
