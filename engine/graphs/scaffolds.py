"""Groups molecules by their Bemis–Murcko scaffold, from the graph record alone."""

import numpy as np

from engine.graphs.arrays import Bools, Ints
from engine.graphs.record import Graph
from engine.graphs.table import Categories

_REFINEMENTS = 8


def scaffold_groups(graph: Graph) -> Ints:
    """A number for each molecule, shared by all with its scaffold. Those with no ring share one.

    Scaffolds are compared by colour refinement, which never parts two equal ones.
    """
    assert graph.members is not None
    atoms = _scaffold_atoms(graph)
    (source, target), rows = graph.arcs
    inside = atoms[source] & atoms[target]
    bonds = np.zeros_like(rows) if graph.edge_types is None else graph.edge_types.codes[rows]
    source, target, bonds = source[inside], target[inside], bonds[inside] + 1
    colours = Categories.from_texts("element", graph.node_names or [""] * graph.node_count).codes
    for _ in range(_REFINEMENTS):
        heard = colours[source] * (bonds.max(initial=0) + 1) + bonds
        own = np.arange(graph.node_count)
        colours = _bags(
            np.concatenate([target, own]), np.concatenate([heard, -2 - colours]), len(own)
        )
    return _bags(graph.members.of_node[atoms], colours[atoms], graph.graph_count)


def _scaffold_atoms(graph: Graph) -> Bools:
    """Rings, the chains between them, and atoms joined to either by a double bond."""
    bonds = graph.edges
    while True:
        degrees = np.bincount(bonds.ravel(), minlength=graph.node_count)
        kept = (degrees[bonds] > 1).all(axis=0)
        if kept.all():
            break
        bonds = bonds[:, kept]
    atoms = degrees > 0
    if graph.edge_types is not None and "double" in graph.edge_types.categories:
        is_double = graph.edge_types.codes == graph.edge_types.categories.index("double")
        atoms[graph.edges[:, is_double & atoms[graph.edges].any(axis=0)]] = True
    return atoms


def _bags(owners: Ints, values: Ints, owner_count: int) -> Ints:
    """A number for each owner, shared by those that hold the same values equally often."""
    distinct, kind = np.unique(values, return_inverse=True)
    hashes = np.random.default_rng(0).integers(2**64, size=len(distinct), dtype=np.uint64)
    totals = np.zeros(owner_count, dtype=np.uint64)
    np.add.at(totals, owners, hashes[kind])
    return np.unique(totals, return_inverse=True)[1]
