"""The `inspect` command."""

from engine.cli.arguments import AsJson, Data, Directed, Label, Nodes, load_data
from engine.cli.output import print_json, print_notes, print_table


def inspect(
    data: Data,
    nodes: Nodes = None,
    label: Label = None,
    directed: Directed = None,
    as_json: AsJson = False,
) -> None:
    """Show what a data set or a file holds, and how it was read."""
    from engine.graphs.encoding import Encoding
    from engine.graphs.statistics import class_balance, homophily, summarise

    graph = load_data(data, nodes, label, directed)
    summary, encoding = summarise(graph), Encoding.fit(graph)
    classes, alike = class_balance(graph), homophily(graph)
    tables = (graph.members and graph.members.table, graph.node_table, graph.edge_table)
    facts = {
        "graphs": summary.graphs,
        "nodes": summary.nodes,
        "edges": summary.distinct_pairs,
        "hyperedges": summary.hyperedges,
        "directed": graph.directed,
        "components": summary.components,
        "features": len(encoding.feature_names),
        "label": next((table.label for table in tables if table and table.label), None),
        "classes": len(classes),
        "homophily": alike and alike.observed,
    }
    notes = [note for note in (*graph.notes, encoding.note) if note]
    if graph.source:
        notes.append(f"Credit: {graph.source.credit}")
    if as_json:
        details = {"class_sizes": classes, "feature_names": encoding.feature_names}
        print_json(facts | details | {"notes": notes})
    else:
        print_table(graph.name, ("", ""), (fact for fact in facts.items() if fact[1] is not None))
        if classes:
            print_table("Classes", ("class", "size"), classes.items())
        print_notes(notes)
