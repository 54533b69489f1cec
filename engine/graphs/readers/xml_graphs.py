"""GraphML and GEXF.

NetworkX's readers lose what is needed here: nesting, the way round that an undirected edge was
written, positions under a mistyped namespace, and graphs that mix both kinds of edge.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from engine.errors import UserError
from engine.graphs import description, limits
from engine.graphs.description import Description
from engine.graphs.readers import headings
from engine.graphs.readers.draft import Collector, Draft, Memberships
from engine.graphs.readers.reading import Account
from engine.graphs.readers.upload import Upload

_DIRECTED = {"directed": True, "true": True, "1": True}
_DIRECTED |= {"undirected": False, "mutual": False, "false": False, "0": False}


def read_graphml(file: Upload, account: Account) -> Draft:
    root = _parse(file, "GraphML", "graphml", account)
    graph, found = root.findall("graph")[0], Collector(file.name)
    keys = {scope: _Keys(root, scope) for scope in ("graph", "node", "edge")}
    drawn_by_yed = False
    for node, parent in _nodes_within(graph, "graph/node"):
        values = keys["node"].values(node) | parent
        x, y = None, None
        if (box := node.find("data//Geometry")) is not None:
            drawn_by_yed = True
            with file.parsing("GraphML", ValueError):
                x, y = (
                    float(box.get(at, 0)) + float(box.get(size, 0)) / 2
                    for at, size in (("x", "width"), ("y", "height"))
                )
        found.add_node(node.get("id"), values, x, y)
    for edge in graph.iter("edge"):
        directed = _DIRECTED.get(edge.get("directed", "").lower())
        found.add_edge(edge.get("source"), edge.get("target"), keys["edge"].values(edge), directed)
    own = keys["graph"].values(graph).get(description.KEY)
    draft = found.draft(
        file.stem,
        _DIRECTED.get(graph.get("edgedefault", "").lower()),
        y_down=drawn_by_yed,
        description=Description.parse(own, file.name) if own else None,
    )
    return _with_hyperedges(draft, list(graph.iter("hyperedge")))


def read_gexf(file: Upload, account: Account) -> Draft:
    root = _parse(file, "GEXF", "gexf", account)
    graph, found = root.findall("graph")[0], Collector(file.name)
    for_nodes, for_edges = (_Attributes(graph, scope) for scope in ("node", "edge"))
    for node, parent in _nodes_within(graph.find("nodes"), "nodes/node"):
        own = {"label": node.get("label"), "parent": node.get("pid")}
        values = {name: value for name, value in own.items() if value} | parent
        at = node.find("position")
        x, y = (None, None) if at is None else (at.get("x"), at.get("y"))
        found.add_node(node.get("id"), values | for_nodes.values(node), x, y)
    for edge in graph.iter("edge"):
        values = {name: edge.attrib[name] for name in ("weight", "kind", "label") if edge.get(name)}
        directed = _DIRECTED.get(edge.get("type", "").lower())
        found.add_edge(
            edge.get("source"), edge.get("target"), values | for_edges.values(edge), directed
        )
    if graph.get("mode") == "dynamic":
        account.report.note("Times were not read: every edge is present, with its last values.")
    about = root.findtext("meta/description") or ""
    described = about.removeprefix(description.KEY + " ")
    return found.draft(
        file.stem,
        _DIRECTED.get(graph.get("defaultedgetype", "").lower()),
        description=Description.parse(described, file.name)
        if about.startswith(description.KEY + " {")
        else None,
    )


class _Keys:
    """The names and defaults of GraphML's data, for graphs, nodes or edges."""

    def __init__(self, root: Element, scope: str) -> None:
        keys = [key for key in root.iter("key") if key.get("for", "all") in (scope, "all")]
        self.names = {key.get("id"): key.get("attr.name") or key.get("id", "") for key in keys}
        defaults = {self.names[key.get("id")]: key.findtext("default", "").strip() for key in keys}
        self.defaults = {name: text for name, text in defaults.items() if text}

    def values(self, element: Element) -> dict[str, str]:
        values = dict(self.defaults)
        for data in element.findall("data"):
            key = data.get("key", "")
            if len(data):
                labels = (
                    one.text or "" for one in data.iter() if one.tag in ("NodeLabel", "EdgeLabel")
                )
                if label := next((text for text in labels if text.strip()), ""):
                    values.setdefault("name", " ".join(label.split()))
            elif data.text:
                values[self.names.get(key, key)] = data.text
        return values


class _Attributes:
    """The titles and defaults of GEXF's attributes, for nodes or edges."""

    def __init__(self, graph: Element, scope: str) -> None:
        declared = graph.findall(f"attributes[@class='{scope}']/attribute")
        own = ["label"] if scope == "node" else []
        titles = [one.get("title") or one.get("id", "") for one in declared]
        titles = headings.distinct([*own, *titles])[len(own) :]
        self.titles = {one.get("id"): title for one, title in zip(declared, titles, strict=True)}
        self.defaults = {
            self.titles[one.get("id")]: text
            for one in declared
            if (text := one.findtext("default"))
        }

    def values(self, element: Element) -> dict[str, str]:
        values = dict(self.defaults)
        for value in element.findall("attvalues/attvalue"):
            key = value.get("for") or value.get("id", "")
            values[self.titles.get(key, key)] = value.get("value", "")
        return values


def _parse(file: Upload, kind: str, tag: str, account: Account) -> Element:
    """The document, with the namespaces taken off, since writers disagree about them."""
    content = file.content
    limits.check_counts(file.name, nodes=content.count(b"<node "), edges=content.count(b"<edge "))
    try:
        with file.parsing(kind, ParseError, LookupError):
            root: Element = ElementTree.fromstring(content.lstrip())
    except DefusedXmlException:
        raise UserError(
            f"'{file.name}' defines XML entities, which are refused for safety. "
            "Remove its DOCTYPE, or export it again."
        ) from None
    except ValueError as error:
        raise file.damaged(kind, str(error)) from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != tag or root.find("graph") is None:
        raise file.damaged(kind, "it holds no graph")
    if re.match(r"[2-9]", root.get("version", "")):
        raise UserError(f"'{file.name}' is in a newer {kind} than version 1. Save it as version 1.")
    if (count := len(root.findall("graph"))) > 1:
        account.report.note(f"The file holds {count} graphs, and only the first was read.")
    return root


def _nodes_within(top: Element | None, path: str) -> Iterator[tuple[Element, dict[str, str]]]:
    """Each node, and as a value the node that holds it, if one does."""
    waiting: list[tuple[Element, dict[str, str]]] = []
    if top is not None:
        waiting = [(node, {}) for node in reversed(top.findall("node"))]
    while waiting:
        node, parent = waiting.pop()
        yield node, parent
        waiting += [
            (child, {"parent": node.get("id", "")}) for child in reversed(node.findall(path))
        ]


def _with_hyperedges(draft: Draft, hyperedges: list[Element]) -> Draft:
    if not hyperedges:
        return draft
    ids = headings.distinct(one.get("id") or str(number) for number, one in enumerate(hyperedges))
    pairs = [
        (end.attrib["node"], owner)
        for owner, hyperedge in zip(ids, hyperedges, strict=True)
        for end in hyperedge.findall("endpoint")
        if end.get("node")
    ]
    return replace(draft, memberships=Memberships.from_pairs(pairs, dict.fromkeys(ids)))
