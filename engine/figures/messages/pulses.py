"""How a layer's messages, edge states and global state appear on the canvas."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from engine.figures.animation import Arcs, Reading
from engine.figures.messages.computation import Stage
from engine.figures.palette import ByAmount
from engine.figures.style import EdgeStyle
from engine.graphs.arrays import Ints
from engine.graphs.record import Graph
from engine.models.tensors import ADDED
from engine.tracing.gathering import Update, parts_of
from engine.tracing.traffic import Traffic

MOST_PULSES = 1200


def pulses_of(traffic: Traffic) -> Arcs:
    """The strongest messages between nodes that are drawn, as large as they are long."""
    drawn = np.flatnonzero((traffic.source_rows != ADDED) & (traffic.target_rows != ADDED))
    drawn = drawn[np.argsort(-traffic.sizes[drawn], kind="stable")[:MOST_PULSES]]
    sizes = traffic.sizes[drawn]
    return Arcs(
        traffic.source_rows[drawn],
        traffic.target_rows[drawn],
        sizes / (sizes.max(initial=0) or 1),
        traffic.edge_rows[drawn],
    )


def hosted(traffic: Traffic, graph: Graph) -> Traffic:
    """A hyperedge is no point to travel to, so its most central member stands in for it."""
    at_hyperedge = traffic.hyperedge_rows >= 0
    if graph.hyperedges is None or not at_hyperedge.any():
        return traffic
    members, owners = graph.hyperedges.incidence
    places = np.zeros((len(members), 2)) if graph.positions is None else graph.positions[members]
    sizes = np.bincount(owners)[owners]
    offsets = [axis - np.bincount(owners, axis)[owners] / sizes for axis in places.T]
    order = np.lexsort((np.hypot(*offsets), owners))
    hosts = members[order][np.searchsorted(owners[order], traffic.hyperedge_rows)]
    sources, targets = (
        np.where(at_hyperedge & (ends == ADDED), hosts, ends)
        for ends in (traffic.source_rows, traffic.target_rows)
    )
    return replace(traffic, source_rows=sources, target_rows=targets)


def edge_states(stage: Stage, arcs: Ints) -> EdgeStyle:
    """For a layer whose graph holds edge states: their length, averaged over both directions."""
    wiring = stage.call.graph
    rows, lengths = wiring.edge_rows.numpy()[arcs], wiring.edge_features[arcs].norm(dim=1).numpy()
    edges, edge_of_arc = np.unique(rows[rows != ADDED], return_inverse=True)
    means = np.bincount(edge_of_arc, lengths[rows != ADDED]) / np.bincount(edge_of_arc)
    return EdgeStyle(rows=edges, colour=ByAmount("Length of edge state", means), width=3.5)


def holds_edge_states(update: Update) -> bool:
    return any(part.title in ("edge state", "pair state") for part in parts_of(update.output))


def global_readings(update: Update) -> tuple[Reading, ...]:
    """The global state as the layer found it, then as it left it. Empty for most models."""
    parts = [*parts_of(update.output), *update.notes]
    found = {part.symbol: part for part in parts if part.symbol in ("u", "u′")}
    return tuple(
        Reading(f"{symbol}: {part.title}", part.value) for symbol, part in sorted(found.items())
    )
