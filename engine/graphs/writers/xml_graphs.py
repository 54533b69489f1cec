"""GraphML and GEXF. NetworkX's writers would reorder the edges and turn undirected ones round."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from engine.errors import UserError
from engine.graphs.description import KEY
from engine.graphs.record import Graph
from engine.graphs.writers.flat import Headings, Sheet, flatten

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_GEXF = Headings(reserved_for_nodes=("id", "pid"), position_columns=False)


def write_graphml(graph: Graph) -> bytes:
    flat = flatten(graph, Headings())
    root = Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    SubElement(root, "key", {"id": KEY, "for": "graph", "attr.name": KEY, "attr.type": "string"})
    node_keys, edge_keys = _keys(root, "node", flat.nodes), _keys(root, "edge", flat.edges)
    body = SubElement(root, "graph", edgedefault=_direction(graph))
    SubElement(body, "data", key=KEY).text = flat.description.to_json()
    for node_id, values in zip(flat.node_ids, flat.nodes.records(), strict=True):
        _add_data(SubElement(body, "node", id=node_id), values, node_keys)
    for source, target, values in zip(
        flat.sources, flat.targets, flat.edges.records(), strict=True
    ):
        _add_data(SubElement(body, "edge", source=source, target=target), values, edge_keys)
    return _document(root)


def write_gexf(graph: Graph) -> bytes:
    # A column called 'label' must not take the place of GEXF's own.
    named = graph if graph.node_names else replace(graph, node_names=graph.node_ids)
    flat = flatten(named, _GEXF)
    about = flat.description
    spaces = {"xmlns": "http://gexf.net/1.3", "xmlns:viz": "http://gexf.net/1.3/viz"}
    root = Element("gexf", spaces, version="1.3")
    SubElement(SubElement(root, "meta"), "description").text = f"{KEY} {about.to_json()}"
    body = SubElement(root, "graph", defaultedgetype=_direction(graph))
    own_for_edges = (about.weight, about.edge_types.heading if about.edge_types else "")
    node_keys = _attributes(body, "node", flat.nodes, (about.display_name,))
    edge_keys = _attributes(body, "edge", flat.edges, own_for_edges)
    nodes, edges = SubElement(body, "nodes"), SubElement(body, "edges")
    for row, values in enumerate(flat.nodes.records()):
        node = _add_values(SubElement(nodes, "node", id=flat.node_ids[row]), values, node_keys)
        if graph.positions is not None and np.isfinite(graph.positions[row]).all():
            x, y = graph.positions[row].tolist()
            SubElement(node, "viz:position", x=str(x), y=str(y), z="0.0")
    for row, values in enumerate(flat.edges.records()):
        ends = {"id": str(row), "source": flat.sources[row], "target": flat.targets[row]}
        _add_values(SubElement(edges, "edge", ends), values, edge_keys)
    return _document(root)


def _direction(graph: Graph) -> str:
    return "directed" if graph.directed else "undirected"


def _type(sheet: Sheet, heading: str) -> str:
    return "double" if sheet.is_numeric(heading) else "string"


def _keys(root: Element, scope: str, sheet: Sheet) -> dict[str, str]:
    keys = {heading: f"{scope}{place}" for place, heading in enumerate(sheet.columns)}
    for heading, key in keys.items():
        SubElement(
            root,
            "key",
            {"id": key, "for": scope, "attr.name": heading, "attr.type": _type(sheet, heading)},
        )
    return keys


def _add_data(element: Element, values: Mapping[str, object], keys: Mapping[str, str]) -> None:
    for heading, value in values.items():
        SubElement(element, "data", key=keys[heading]).text = str(value)


def _attributes(body: Element, scope: str, sheet: Sheet, own: tuple[str, ...]) -> dict[str, str]:
    """Declare every column but those that GEXF has a place of its `own` for."""
    keys = {
        heading: str(place) for place, heading in enumerate(sheet.columns) if heading not in own
    }
    declared = SubElement(body, "attributes", {"class": scope})
    for heading, key in keys.items():
        SubElement(declared, "attribute", id=key, title=heading, type=_type(sheet, heading))
    return keys


def _add_values(element: Element, values: Mapping[str, object], keys: Mapping[str, str]) -> Element:
    listed = Element("attvalues")
    for heading, value in values.items():
        if heading in keys:
            SubElement(listed, "attvalue", {"for": keys[heading], "value": str(value)})
        else:
            element.set(heading, str(value))
    if len(listed):
        element.append(listed)
    return element


def _document(root: Element) -> bytes:
    indent(root)
    text = tostring(root, encoding="unicode").replace("\r", "&#13;")
    if found := _NOT_XML.search(text):
        raise UserError(f"XML cannot hold the control character {found[0]!r}. Export it as JSON.")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()
