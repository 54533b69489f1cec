"""The adjacency, the degrees and the Laplacian as tables, with one node's row on the graph."""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy import sparse

from engine.figures.heatmaps import matrix_rows, node_matrix
from engine.figures.palette import BySign
from engine.figures.spectrum.piece import Piece, View
from engine.figures.style import EdgeStyle
from engine.figures.text import written
from engine.graphs.naming import node_name
from engine.spectral.laplacian import Kind, degrees_of, laplacian_of

Symbol = Literal["L", "A", "D"]

FORMULAS: dict[Kind, str] = {
    "normalised": "L = I - D^{-1/2} A D^{-1/2}",
    "plain": "L = D - A",
    "random-walk": "L = I - D^{-1} A",
}
_NOTES: dict[Symbol, str] = {
    "A": "An entry of A is the weight of the edge between two nodes.",
    "D": "D is diagonal: it holds each row’s sum in A, the node’s degree.",
    "L": "A row of L sets a node’s value against its neighbours’ values.",
}


def matrix_view(whole: Piece, row: int, symbol: Symbol, kind: Kind) -> View:
    graph, matrix = whole.graph, whole.adjacency
    if symbol == "D":
        matrix = sparse.csr_array(sparse.diags_array(degrees_of(matrix)))
    if symbol == "L":
        matrix = laplacian_of(matrix, kind)
    name, entries = node_name(graph, row), matrix[[row]].toarray()[0]
    scene = whole.scene(BySign(symbol, entries), f"The row of node {name} in {symbol}")
    own = np.flatnonzero((graph.edges == row).any(axis=0))
    on_edges = entries[graph.edges[:, own].sum(axis=0) - row]
    labels = tuple(written(one, ".2g") if one else "" for one in on_edges)
    rows, note = matrix_rows(graph, row), _NOTES[symbol]
    focus = None
    if len(rows) < graph.node_count:
        note += f" These are the {len(rows)} nodes nearest to {name}."
        focus = None if graph.molecular else rows
    names = [node_name(graph, one) for one in rows.tolist()]
    entries_shown = matrix[rows][:, rows].toarray()
    return View(
        replace(scene, edges=EdgeStyle(own, width=2.0, labels=labels), focus=focus),
        node_matrix(entries_shown, names, "Row %s, column %s", rows.tolist().index(row)),
        note,
    )
