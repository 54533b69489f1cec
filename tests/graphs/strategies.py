"""Small graphs with every optional part, for property-based tests."""

import networkx as nx
import numpy as np
from hypothesis import strategies as st
from scipy import sparse

from engine.graphs.record import Graph, Hyperedges
from engine.graphs.table import Categories, Numbers, Table, Texts, Vectors


@st.composite
def graphs(draw, directed=None, parallel=True, hyperedges=False):
    count = draw(st.integers(1, 8))
    directed = draw(st.booleans()) if directed is None else directed
    node = st.integers(0, count - 1)
    key = None if parallel else (tuple if directed else frozenset)
    pairs = draw(st.lists(st.tuples(node, node), max_size=14, unique_by=key))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    columns = (
        Numbers("age", rng.integers(9, size=count).astype(float)),
        Categories("class", rng.integers(-1, 2, size=count), ("a", "b")),
        Texts("motto", tuple(f"motto {row}" for row in range(count))),
        Vectors("words", sparse.csr_array(rng.integers(2, size=(count, 2)) * 1.0), ("up", "down")),
    )
    memberships = sorted(draw(st.sets(st.tuples(node, st.integers(0, 1)), min_size=1)))
    incidence = np.array(memberships).T
    used, incidence[1] = np.unique(incidence[1], return_inverse=True)
    return Graph(
        "test",
        tuple(f"n{row}" for row in range(count)),
        np.array(pairs, dtype=np.int64).reshape(-1, 2).T,
        rng.permutation(len(pairs)) * 3,
        directed=directed,
        node_table=Table(columns, ("age", "words"), "class"),
        edge_table=Table((Numbers("since", rng.integers(9, size=len(pairs)).astype(float)),)),
        weights=rng.integers(1, 5, size=len(pairs)).astype(float),
        edge_types=Categories("type", rng.integers(2, size=len(pairs)), ("likes", "knows")),
        positions=rng.normal(size=(count, 2)),
        hyperedges=Hyperedges(tuple(f"h{k}" for k in used), incidence) if hyperedges else None,
        split=rng.integers(4, size=count),
    )


def bare_network(graph):
    """The structure as a NetworkX multigraph keyed by edge id, made without our converter."""
    network = nx.MultiDiGraph() if graph.directed else nx.MultiGraph()
    network.add_nodes_from(graph.node_ids)
    for (source, target), key in zip(graph.edges.T, graph.edge_ids.tolist(), strict=True):
        network.add_edge(graph.node_ids[source], graph.node_ids[target], key)
    return network


def _cells(table, row):
    cells = {}
    for column in table.columns:
        if isinstance(column, Vectors):
            cells[column.name] = column.matrix[[row]].toarray().tolist()
        elif column.known[row]:
            cells[column.name] = (column.values if isinstance(column, Numbers) else column.texts)[
                row
            ]
    return cells


def node_facts(graph):
    """Everything that is stored about each node, by id."""
    facts = {}
    for row, node_id in enumerate(graph.node_ids):
        facts[node_id] = _cells(graph.node_table, row) | {
            "position": graph.positions[row].tolist(),
            "split": None if graph.split is None else graph.split[row],
        }
        if graph.hyperedges is not None:
            nodes, owners = graph.hyperedges.incidence
            if joined := {graph.hyperedges.ids[owner] for owner in owners[nodes == row]}:
                facts[node_id]["hyperedges"] = joined
    return facts


def edge_facts(graph):
    """Everything that is stored about each edge, by id."""
    return {
        edge_id: _cells(graph.edge_table, row)
        | {
            "ends": tuple(graph.node_ids[end] for end in graph.edges[:, row]),
            "weight": 1 if graph.weights is None else graph.weights[row],
            "type": "" if graph.edge_types is None else graph.edge_types.texts[row],
        }
        for row, edge_id in enumerate(graph.edge_ids.tolist())
    }
