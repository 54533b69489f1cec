"""The last step of reading: gives the columns their parts, and reports on the finished graph."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from engine.graphs import roles
from engine.graphs.readers.reading import Account, counted, listed, quoted
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Table


def with_roles(graph: Graph, account: Account) -> Graph:
    asked, report = account.asked, account.report
    account.offer(
        labels=_labelled_table(graph).names,
        edge_labels=roles.edge_label_names(graph),
        features=graph.node_table.names,
    )
    if asked.features is not None:
        graph = replace(graph, node_table=roles.with_features(graph.node_table, asked.features))
    before = graph.node_table
    if asked.label is not None:
        graph = roles.with_graph_label(graph, asked.label)
    elif account.guessed_label in account.offered.labels and not asked.edge_label:
        graph = roles.with_graph_label(graph, account.guessed_label)
        report.note(
            f"'{account.guessed_label}' was taken as the label. Choose another if you wish."
        )
    if asked.edge_label is not None:
        graph = roles.with_edge_label(graph, asked.edge_label)
    nodes, label = graph.node_table, _labelled_table(graph).label
    parts = asked.label if isinstance(asked.label, tuple) and len(asked.label) > 1 else None
    aside = [name for name in nodes.names if name not in before.names and name != label]
    copies = [
        name for name in before.features if name not in (*nodes.features, label, *(parts or ()))
    ]
    if copies or aside:
        report.note(
            f"Kept out of the features, for giving the label away: {quoted(copies + aside)}."
        )
    account.settle(
        label=parts or label or "", edge_label=graph.edge_table.label or "", features=nodes.features
    )
    return _without_label_inside(graph, [*copies, *(parts or ()), label or ""])


def report_on(graph: Graph, account: Account) -> None:
    report = account.report
    report.self_loops = int((graph.edges[0] == graph.edges[1]).sum())
    alone = graph.degrees == 0
    if graph.hyperedges is not None:
        alone[graph.hyperedges.incidence[0]] = False
    report.isolated = int(alone.sum())
    if report.self_loops:
        report.note(f"Kept {counted(report.self_loops, 'self-loop')}.")
    if report.isolated:
        examples = [f"'{graph.node_ids[row]}'" for row in np.flatnonzero(alone)[:5]]
        which = "" if graph.members else f": {listed(examples, report.isolated, most=5)}"
        report.note(f"Kept {counted(report.isolated, 'isolated node')}{which}.")
    members = graph.members.table.columns if graph.members else ()
    columns = (*graph.node_table.columns, *graph.edge_table.columns, *members)
    missing = {one.name: count for one in columns if (count := int((~one.known).sum()))}
    report.missing.update(missing)
    if missing:
        counts = [f"{count:,} in '{name}'" for name, count in missing.items()]
        report.note(f"Missing values: {listed(counts)}.")
    label = _labelled_table(graph).label_column
    if isinstance(label, Categories) and "NA" in label.categories:
        report.note(f"'NA' counts as a class of '{label.name}'. Leave a cell empty for no class.")


def _labelled_table(graph: Graph) -> Table:
    return graph.node_table if graph.members is None else graph.members.table


def _without_label_inside(graph: Graph, names: list[str]) -> Graph:
    """The nodes inside a node may carry its class too."""
    if graph.inner is None:
        return graph
    table = graph.inner.node_table
    table = replace(table, features=tuple(name for name in table.features if name not in names))
    return replace(
        graph, inner=_without_label_inside(replace(graph.inner, node_table=table), names)
    )
