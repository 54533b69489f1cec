"""The `spectrum` command."""

from typing import Annotated

import typer

from engine.cli.arguments import AsJson, Data, Directed, Nodes, load_data
from engine.cli.output import print_json, print_notes, print_table


def spectrum(
    data: Data,
    count: Annotated[int, typer.Option("-k", metavar="K", min=1, help="How many to find.")] = 8,
    member: Annotated[
        str | None, typer.Option("--graph", metavar="ID", help="One graph of a collection.")
    ] = None,
    nodes: Nodes = None,
    directed: Directed = None,
    as_json: AsJson = False,
) -> None:
    """Show the smallest eigenvalues of the normalised Laplacian."""
    from engine.spectral.laplacian import adjacency_notes, adjacency_of
    from engine.spectral.spectrum import lowest_spectrum

    graph = load_data(data, nodes, directed=directed)
    if member is not None:
        graph = graph.member(member)
    found, notes = lowest_spectrum(adjacency_of(graph), count), adjacency_notes(graph)
    if count > graph.node_count:
        notes.append(f"These are all the eigenvalues: there is one a node, {graph.node_count:,}.")
    if graph.graph_count > 1:
        notes.append("The collection counts as one graph. Choose one of its graphs with --graph.")
    if as_json:
        facts = {"eigenvalues": found.values, "components": found.components}
        print_json(facts | {"symmetrised": graph.directed, "notes": notes})
    else:
        rows = ((place, f"{value:.6g}") for place, value in enumerate(found.values, start=1))
        print_table(f"{graph.name}: normalised Laplacian", ("k", "eigenvalue"), rows)
        print_notes([f"Components: {found.components:,}.", *notes])
