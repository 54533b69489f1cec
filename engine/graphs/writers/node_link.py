"""Node-link JSON, as NetworkX and d3 read it. Its description carries all that they lack."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from typing import Any

from engine.graphs.description import KEY, HyperedgeSpec, MembersSpec
from engine.graphs.record import Graph, Members
from engine.graphs.statistics import distinct_pairs
from engine.graphs.writers.flat import Headings, Sheet, flatten


def write_json(graph: Graph) -> bytes:
    return json.dumps(_document(graph)).encode()


def _document(graph: Graph) -> dict[str, Any]:
    if graph.members is not None:
        # Ids repeat from one graph of a collection to the next.
        pairs = zip(graph.members.of_node.tolist(), graph.node_ids, strict=True)
        graph = replace(graph, node_ids=tuple(f"{member}/{node_id}" for member, node_id in pairs))
    flat = flatten(graph, Headings(display_name="name"))
    description = replace(
        flat.description,
        split=None if graph.split is None else tuple(graph.split.tolist()),
        edge_ids=tuple(graph.edge_ids.tolist()),
        molecular=graph.molecular,
        dataset=graph.dataset,
        members=None if graph.members is None else _members(graph.members),
        hyperedges=_hyperedges(graph),
        inner=None if graph.inner is None else _document(graph.inner),
    )
    nodes = zip(flat.node_ids, flat.nodes.records(), strict=True)
    edges = zip(flat.sources, flat.targets, flat.edges.records(), strict=True)
    return {
        "directed": graph.directed,
        "multigraph": distinct_pairs(graph) < graph.edge_count,
        "nodes": [{"id": node_id, **values} for node_id, values in nodes],
        "edges": [
            {"source": source, "target": target, **values} for source, target, values in edges
        ],
        "graph": {KEY: asdict(description)},
    }


def _members(members: Members) -> MembersSpec:
    sheet = Sheet(len(members.ids))
    table = sheet.add_table(members.table)
    records = list(sheet.records())
    cells = {heading: [str(row.get(heading, "")) for row in records] for heading in sheet.columns}
    return MembersSpec(members.ids, table, cells)


def _hyperedges(graph: Graph) -> tuple[HyperedgeSpec, ...] | None:
    if (hyperedges := graph.hyperedges) is None:
        return None
    members: list[list[str]] = [[] for _ in hyperedges.ids]
    for node, owner in hyperedges.incidence.T.tolist():
        members[owner].append(graph.node_ids[node])
    weights = [None] * len(members) if hyperedges.weights is None else hyperedges.weights.tolist()
    return tuple(map(HyperedgeSpec, hyperedges.ids, map(tuple, members), weights))
