"""Edits: small records that each make a new graph from an old one.

They name nodes and edges by id. An edit moves no other node and changes no other stored feature.
"""

from engine.graphs.edits.cells import AddColumn, PaintClass, RemoveColumn, SetEdgeCell, SetNodeCell
from engine.graphs.edits.edges import (
    AddEdge,
    DeleteEdges,
    ReconnectEdge,
    ReverseEdges,
    SetDirected,
    SetEdgeType,
    SetWeight,
)
from engine.graphs.edits.groups import AddHyperedge, DeleteHyperedges, SetInnerGraph
from engine.graphs.edits.history import Edit, History, apply_edits, empty_graph
from engine.graphs.edits.nodes import (
    AddNode,
    DeleteNodes,
    MoveNodes,
    RenameNode,
    SetDisplayName,
)

__all__ = [
    "AddColumn",
    "AddEdge",
    "AddHyperedge",
    "AddNode",
    "DeleteEdges",
    "DeleteHyperedges",
    "DeleteNodes",
    "Edit",
    "History",
    "MoveNodes",
    "PaintClass",
    "ReconnectEdge",
    "RemoveColumn",
    "RenameNode",
    "ReverseEdges",
    "SetDirected",
    "SetDisplayName",
    "SetEdgeCell",
    "SetEdgeType",
    "SetInnerGraph",
    "SetNodeCell",
    "SetWeight",
    "apply_edits",
    "empty_graph",
]
