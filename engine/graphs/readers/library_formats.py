"""Formats that a library parses: GML (networkx), DOT (pydot) and NetworkX's edge lists (ast)."""

from __future__ import annotations

import ast
import contextlib
import html
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from engine.errors import UserError
from engine.graphs import limits
from engine.graphs.readers.draft import Collector, Draft
from engine.graphs.readers.reading import Account
from engine.graphs.readers.upload import Upload

MAX_DOT_BYTES = limits.MEGABYTE
"""pydot's parser is slow."""

_GML_STRING = re.compile(r'"[^"]*"')
_DOT_APPEARANCE = {"shape", "width", "height", "arrowhead", "arrowtail", "arrowsize", "lp", "dir"}


def read_gml(file: Upload, account: Account) -> Draft:
    import networkx as nx

    # NetworkX takes only ASCII, refuses a repeated edge, and forgets which way round an
    # undirected one was written. So it is told that every graph is a directed multigraph.
    text = _GML_STRING.sub(lambda string: string[0].replace("\n", " "), file.text)
    text = text.encode("ascii", "xmlcharrefreplace").decode()
    bare = _GML_STRING.sub('""', text)
    limits.check_counts(file.name, nodes=len(re.findall(r"\bnode\s*\[", bare)))
    stated = re.search(r"\bdirected\s+([01])", bare)
    text = re.sub(
        r'("[^"]*")|\bgraph\s*\[', lambda one: one[1] or "graph [ directed 1 multigraph 1 ", text
    )
    # It also misreads 1e-05, which lacks a decimal point.
    text = re.sub(
        r'("[^"]*")|(?<=\s)([+-]?\d+)(?=[eE][+-]?\d)', lambda one: one[1] or one[2] + ".0", text
    )
    errors = (nx.NetworkXError, ValueError, TypeError, AttributeError, IndexError, RecursionError)
    with file.parsing("GML", *errors):
        graph = nx.parse_gml(text, label=None)
    found = Collector(file.name)
    for node, values in graph.nodes(data=True):
        look = values.pop("graphics", None)
        place = (look.get("x"), look.get("y")) if isinstance(look, dict) else ()
        found.add_node(node, _without_styles(values), *place)
    for source, target, values in graph.edges(data=True):
        found.add_edge(source, target, _without_styles(values))
    found.use_as_ids("label")
    # In GML, a graph that does not say is undirected.
    return found.draft(
        file.stem, stated is not None and stated[1] == "1", y_down="yFiles" in text[:200]
    )


def read_networkx_edges(file: Upload, account: Account) -> Draft:
    """Lines such as `a b {'weight': 2}`."""
    found = Collector(file.name)
    limits.check_counts(file.name, edges=file.text.count("{"))
    for number, line in enumerate(file.text.split("\n"), 1):
        if not line.strip() or line.startswith("#"):
            continue
        with file.parsing(
            f"an edge list at line {number}",
            ValueError,
            SyntaxError,
            TypeError,
            MemoryError,
            RecursionError,
        ):
            source, target, values = line.split(maxsplit=2)
            found.add_edge(source, target, dict(ast.literal_eval(values)))
    return replace(found.draft(file.stem, None), nodes=None)


def read_dot(file: Upload, account: Account) -> Draft:
    import pydot

    if len(file.content) > MAX_DOT_BYTES:
        raise UserError(
            f"'{file.name}' is past the limit of 1 MB for DOT. Save it as GraphML or CSV."
        )
    # pydot prints a syntax error and returns nothing.
    with contextlib.redirect_stdout(io.StringIO()) as printed, file.parsing("DOT", Exception):
        graphs = pydot.graph_from_dot_data(file.text)
    if not graphs:
        raise file.damaged("DOT", printed.getvalue().strip().rpartition("\n")[2])
    if len(graphs) > 1:
        account.report.note(f"The file holds {len(graphs)} graphs, and only the first was read.")
    walk = _DotWalk(Collector(file.name))
    walk.visit(graphs[0].obj_dict)
    for node_id, values in walk.nodes.items():
        walk.found.add_node(node_id, values, *values.pop("pos", "").rstrip("!").split(",")[:2])
    return walk.found.draft(file.stem, graphs[0].get_type() == "digraph")


class _DotWalk:
    """Goes through subgraphs too, which NetworkX's conversion leaves out."""

    def __init__(self, found: Collector) -> None:
        self.found = found
        self.nodes: dict[str, dict[str, str]] = {}

    def visit(self, graph: Mapping[str, Any], cluster: str = "") -> list[str]:
        """Add what a graph or subgraph holds, and give the ids of its nodes."""
        if (name := _unquoted(graph.get("name") or "")).startswith("cluster"):
            cluster = _unquoted(graph["attributes"].get("label") or name)
        inside: list[str] = []
        for kind, statement in _statements(graph):
            values = {
                _unquoted(key): _unquoted(value)
                for key, value in statement["attributes"].items()
                if value is not None and key not in _DOT_APPEARANCE
            }
            if kind == "subgraphs":
                inside += self.visit(statement, cluster)
            elif kind == "edges":
                sources, targets = (self._mention(end, cluster) for end in statement["points"])
                limits.check_counts(
                    self.found.file, edges=len(self.found.ends) + len(sources) * len(targets)
                )
                values.pop("pos", None)
                for source in sources:
                    for target in targets:
                        self.found.add_edge(source, target, values)
                inside += sources + targets
            elif statement["name"].lower() not in ("node", "edge", "graph"):
                inside += self._mention(statement["name"], cluster)
                if values.get("label") == r"\N":
                    del values["label"]
                self.nodes[inside[-1]].update(values)
        return list(dict.fromkeys(inside))

    def _mention(self, end: Any, cluster: str) -> list[str]:
        if not isinstance(end, str):
            return self.visit(end, cluster)
        without_port = re.match(r'"(?:\\.|[^"\\])*"|<.*>|[^:]*', end, re.S)
        node_id = _unquoted(without_port[0] if without_port else end)
        values = self.nodes.setdefault(node_id, {})
        if cluster:
            values.setdefault("cluster", cluster)
        return [node_id]


def _statements(graph: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    kinds = ("nodes", "edges", "subgraphs")
    every = [(kind, one) for kind in kinds for group in graph[kind].values() for one in group]
    return iter(sorted(every, key=lambda pair: pair[1].get("sequence") or 0))


def _unquoted(text: str) -> str:
    if text.startswith("<") and text.endswith(">"):
        return html.unescape(" ".join(re.sub(r"<[^<>]*>", " ", text[1:-1]).split()))
    if len(text) > 1 and text[0] == text[-1] == '"':
        return re.sub(r"\\[nlr]", " ", text[1:-1].replace('\\"', '"').replace("\\\n", ""))
    return text


def _without_styles(values: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in values.items() if not key.lower().endswith("graphics")}
