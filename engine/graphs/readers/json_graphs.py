"""JSON: node-link (NetworkX, d3, Graphology, JGF), Cytoscape, and HIF hypergraphs."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any

from engine.errors import UserError
from engine.graphs import description
from engine.graphs.description import Description
from engine.graphs.readers.draft import Collector, Draft, Memberships, as_text
from engine.graphs.readers.reading import Account
from engine.graphs.readers.upload import Upload

Record = dict[str, Any]
_END_KEYS = (("source", "target"), ("from", "to"), ("src", "dst"))
_WRAPPERS = ("data", "attributes", "attrs", "metadata", "properties")
_SHAPE_ERRORS = (ValueError, TypeError, AttributeError, KeyError, IndexError, RecursionError)


def read_json(file: Upload, account: Account) -> Draft:
    with file.parsing("JSON", ValueError, RecursionError):
        document = json.loads(file.text)
    with file.parsing("a graph in JSON", *_SHAPE_ERRORS):
        if isinstance(document, list):
            is_cytoscape = (
                bool(document) and isinstance(document[0], dict) and "data" in document[0]
            )
            document = {"elements" if is_cytoscape else "edges": document}
        if "nodes" not in document and "nodes" in document.get("graph", {}):
            document = document["graph"]
        if "incidences" in document:
            account.format = "HIF"
            return _read_hif(document, file, account)
        if "elements" in document:
            account.format = "Cytoscape JSON"
            return _read_cytoscape(document, file)
        if not document.keys() & {"nodes", "edges", "links"}:
            raise UserError(
                f"'{file.name}' holds no graph: it needs 'nodes' with 'edges' or 'links', "
                "Cytoscape's 'elements', or HIF's 'incidences'."
            )
        account.format = "Node-link JSON"
        return _read_node_link(document, file)


def _read_node_link(document: Record, file: Upload) -> Draft:
    own = (document.get("graph") or {}).get(description.KEY)
    described = None if own is None else Description.parse(own, file.name)
    found, nodes = Collector(file.name), document.get("nodes") or []
    if isinstance(nodes, dict):
        nodes = [{**values, "id": node_id} for node_id, values in nodes.items()]
    nodes = [_flat(node) if isinstance(node, dict) else {"id": node} for node in nodes]
    id_key = next((key for key in ("id", "key") if nodes and key in nodes[0]), None)
    for place, values in enumerate(nodes):
        node_id = values.pop(id_key, None) if id_key else place
        found.add_node(node_id, values, *(() if described else _position(values)))
    edges = document.get("edges") or document.get("links") or []
    for place, neighbours in enumerate(document.get("adjacency", ())):
        edges += [
            {"source": found.node_ids[place], "target": one.pop("id"), **one} for one in neighbours
        ]
    ends = [_add_edge(found, edge, drop_key=bool(document.get("multigraph"))) for edge in edges]
    if id_key is None:
        found.use_as_ids("name" if nodes and "name" in nodes[0] else "label")
    elif _count_places(ends, found.node_ids):
        found.ends = [(found.node_ids[source], found.node_ids[target]) for source, target in ends]
    kind = (document.get("options") or {}).get("type", "")
    directed = document.get("directed", {"directed": True, "undirected": False}.get(kind))
    draft = found.draft(
        file.stem, directed if isinstance(directed, bool) else None, description=described
    )
    if described is None or described.inner is None:
        return draft
    return replace(draft, inner=_read_node_link(described.inner, file))


def _read_cytoscape(document: Record, file: Upload) -> Draft:
    found, elements = Collector(file.name), document["elements"]
    if isinstance(elements, dict):
        nodes, edges = elements.get("nodes", []), elements.get("edges", [])
    else:
        edges = [one for one in elements if {"source", "target"} <= one["data"].keys()]
        nodes = [one for one in elements if not {"source", "target"} <= one["data"].keys()]
    for node in nodes:
        values = dict(node["data"])
        node_id = values.pop("id", None)
        if as_text(values.get("value")) == as_text(node_id):
            del values["value"]  # NetworkX repeats the id there.
        found.add_node(node_id, values, *_position(node))
    for edge in edges:
        _add_edge(found, edge["data"], drop_key=bool(document.get("multigraph")))
    directed = document.get("directed")
    return found.draft(file.stem, directed if isinstance(directed, bool) else None, y_down=True)


def _read_hif(document: Record, file: Upload, account: Account) -> Draft:
    found = Collector(file.name)
    for node in document.get("nodes", ()):
        values = _flat(node)
        found.add_node(values.pop("node"), values)
    incidences, edges = document["incidences"], [_flat(edge) for edge in document.get("edges", ())]
    pairs = [(as_text(one["node"]), as_text(one["edge"])) for one in incidences]
    if any("" in pair for pair in pairs):
        raise ValueError("an incidence lacks its node or its edge")
    unheld = [one for one in incidences if any(one[key] for key in one.keys() - {"node", "edge"})]
    if unheld or any(edge.keys() - {"edge", "weight"} for edge in edges):
        account.report.note(
            "A hyperedge keeps its nodes and its weight; its other values were not read."
        )
    weights = {as_text(edge["edge"]): edge.get("weight") for edge in edges}
    return replace(
        found.draft(file.stem, False), memberships=Memberships.from_pairs(pairs, weights)
    )


def _flat(record: Record) -> Record:
    """The record with its wrapped attributes beside the others."""
    wrapped = [key for key in _WRAPPERS if isinstance(record.get(key), dict)]
    inner = {name: value for key in wrapped for name, value in record[key].items()}
    return inner | {name: value for name, value in record.items() if name not in wrapped}


def _position(values: Record) -> tuple[object, ...]:
    for key in ("position", "pos"):
        place = values.get(key)
        if isinstance(place, dict | list) and len(place) >= 2:
            del values[key]
            return (place.get("x"), place.get("y")) if isinstance(place, dict) else tuple(place[:2])
    return ()


def _add_edge(found: Collector, edge: Any, drop_key: bool) -> tuple[Any, Any]:
    if isinstance(edge, list):
        rest = edge[2] if edge[2:] else {}
        edge = {
            "source": edge[0],
            "target": edge[1],
            **(rest if isinstance(rest, dict) else {"weight": rest}),
        }
    values = _flat(edge)
    keys = next((pair for pair in _END_KEYS if pair[0] in values), _END_KEYS[0])
    # d3 replaces each end with the whole node once its simulation has run.
    source, target = (
        end.get("id", end.get("index")) if isinstance(end := values.pop(key, None), dict) else end
        for key in keys
    )
    if drop_key:
        values.pop("key", None)
    found.add_edge(source, target, values, False if values.get("undirected") is True else None)
    return source, target


def _count_places(ends: list[tuple[Any, Any]], node_ids: list[str]) -> bool:
    """Whether the ends are positions in the list of nodes, as in older d3 and NetworkX."""
    named = [end for pair in ends for end in pair]
    in_range = all(isinstance(end, int) and 0 <= end < len(node_ids) for end in named)
    return in_range and not set(map(str, named)) <= set(node_ids)
