"""What there is to say of a graph, or of one node, in a few words."""

import numpy as np

from engine.graphs.encoding import Encoding
from engine.graphs.readers.reading import counted, listed
from engine.graphs.record import Graph
from engine.graphs.statistics import Homophily, Summary
from engine.graphs.table import Categories, Column, Numbers, Table, Texts

_MOST_NAMED = 8
_NEAR_CHANCE = 0.05


def kinds(graph: Graph, summary: Summary) -> list[str]:
    """What sets the graph apart from a plain one, after its direction."""
    types = len(graph.edge_types.categories) if graph.edge_types else 0
    counts = {
        "edge type": 0 if graph.molecular else types,
        "parallel edge": summary.edges - summary.distinct_pairs,
        "self-loop": summary.self_loops,
        "isolated node": summary.isolated_nodes,
        "inner graph": graph.inner.graph_count if graph.inner else 0,
    }
    return [
        "directed" if graph.directed else "undirected",
        *(["weighted"] if graph.weights is not None else []),
        *(counted(count, thing) for thing, count in counts.items() if count),
    ]


def headline_counts(summary: Summary) -> dict[str, str]:
    counts = {"Graphs": f"{summary.graphs:,}"} if summary.graphs > 1 else {}
    counts["Nodes"] = f"{summary.nodes:,}"
    if summary.edges or not summary.hyperedges:
        counts["Edges"] = f"{summary.edges:,}"
    if summary.hyperedges:
        counts["Hyperedges"] = f"{summary.hyperedges:,}"
    else:
        counts["Mean degree"] = f"{summary.mean_degree:.1f}"
    if summary.graphs == 1:
        counts["Components"] = f"{summary.components:,}"
    return counts


def say_homophily(homophily: Homophily) -> str:
    shares = (
        f"{homophily.observed:.0%} of edges join nodes of one class; "
        f"chance would give {homophily.chance:.0%}."
    )
    if abs(homophily.observed - homophily.chance) < _NEAR_CHANCE:
        return f"{shares} That is about the same."
    tendency = "agree" if homophily.observed > homophily.chance else "differ"
    return f"{shares} Neighbours tend to {tendency}."


def say_features(graph: Graph) -> str:
    """Which features a model gets by default, derived ones included."""
    encoding = Encoding.fit(graph)
    sentences = []
    if graph.node_table.features:
        count = counted(len(encoding.feature_names), "feature")
        sentences.append(f"Each node has {count}, from {_named(graph.node_table.features)}.")
    sentences.append(encoding.note or "")
    if graph.inner is not None:
        sentences.append("The nested model also reads the graph inside each node.")
    if graph.edge_table.features:
        sentences.append(f"Edge features: {_named(graph.edge_table.features)}.")
    return " ".join(filter(None, sentences))


def node_facts(graph: Graph, node_id: str) -> list[tuple[str, str]]:
    """A node's values and neighbours, as (heading, text)."""
    row = graph.node_row(node_id)
    facts = [("id", node_id)] if graph.display_names[row] != node_id else []
    facts += row_facts(graph.node_table, row)
    sources, targets = graph.edges
    sides = {"receives from": sources[targets == row], "sends to": targets[sources == row]}
    if not graph.directed:
        sides = {"neighbours": np.concatenate(list(sides.values()))}
    for heading, ends in sides.items():
        rows = np.unique(ends)
        names = [graph.display_names[one] for one in rows[:_MOST_NAMED]]
        facts.append(
            (f"{heading} ({len(rows):,})", listed(names, len(rows), _MOST_NAMED) or "none")
        )
    if graph.hyperedges is not None:
        members, owners = graph.hyperedges.incidence
        joined = [graph.hyperedges.ids[owner] for owner in owners[members == row]]
        facts.append((f"hyperedges ({len(joined):,})", _named(joined) or "none"))
    return facts


def row_facts(table: Table, row: int) -> list[tuple[str, str]]:
    """One row's values, the label first."""
    columns = sorted(table.columns, key=lambda column: column.name != table.label)
    return [(column.name, cell_text(column, row) or "missing") for column in columns]


def cell_text(column: Column, row: int) -> str:
    """Empty where the value is missing. A vector is named by its entries that are not zero."""
    if isinstance(column, Numbers):
        return "" if np.isnan(column.values[row]) else f"{column.values[row]:.10g}"
    if isinstance(column, Categories):
        return (*column.categories, "")[column.codes[row]]
    if isinstance(column, Texts):
        return column.texts[row]
    values = column.matrix[[row]].toarray()[0]
    entries = [
        column.names[place] + ("" if values[place] == 1 else f" {values[place]:.3g}")
        for place in np.flatnonzero(values)
    ]
    return _named(entries) or "all zero"


def _named(names: tuple[str, ...] | list[str]) -> str:
    return listed(names, most=_MOST_NAMED)
