"""Predictions with edges really deleted, so that degrees, attention and degree features respond."""

from __future__ import annotations

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn import functional

from engine.explain.copies import repeat_rows
from engine.explain.declaration import Report
from engine.explain.probe import Probe
from engine.graphs.derived import Degree
from engine.models.sparse import Features, SparseMatrix, append_columns
from engine.models.tensors import GraphTensors


@torch.no_grad()
def outputs_keeping(
    probe: Probe,
    edges: Tensor | None = None,
    nodes: Tensor | None = None,
    features: Tensor | None = None,
    report: Report | None = None,
) -> Tensor:
    """Raw outputs for each variant: a row of each given mask, True for the probe's parts that stay.

    Other edges are deleted, except the one whose own label is predicted. Other nodes and features
    have their values set to zero.
    """
    masks = (edges, nodes, features)
    count, at_once = next(len(mask) for mask in masks if mask is not None), probe.copier.at_once
    pieces = [probe.intact.new_zeros(0, len(probe.intact))]
    for start in range(0, count, at_once):
        some = (
            None if mask is None else mask[start : start + at_once].to(probe.intact.device)
            for mask in masks
        )
        pieces.append(_one_pass(probe, min(at_once, count - start), *some))
        if report:
            report(min(start + at_once, count) / count)
    return torch.cat(pieces)


def deletable(probe: Probe) -> Tensor:
    """False for the edge whose own label is predicted, since without it there is no prediction."""
    own = probe.copier.own_edge
    return probe.edge_rows != (-1 if own is None else own)


def _one_pass(
    probe: Probe, count: int, edges: Tensor | None, nodes: Tensor | None, features: Tensor | None
) -> Tensor:
    graph, derived = probe.copier.union(count), probe.predictor.run.encoding.derived
    gone = None if edges is None else ~edges & deletable(probe)
    if gone is not None:
        graph = _without_edges(probe, graph, gone)
    if gone is not None and isinstance(derived, Degree):
        values = _with_lower_degrees(probe, derived, gone)
    else:
        values = repeat_rows(probe.field.inputs.features, count)
    if nodes is not None or features is not None:
        values = _zeroed(probe, values, count, nodes, features)
    return probe.copier.read(values, graph)


def _without_edges(probe: Probe, union: GraphTensors, gone: Tensor) -> GraphTensors:
    graph, count = probe.field.inputs.graph, len(gone)
    arcs_gone = gone[:, probe.edge_of_arc]
    if not graph.directed:
        # The field leaves out the arcs into its rim, but their weight is in the rim's degrees.
        source, target = graph.edge_index[:, probe.arcs]
        one_way = (torch.bincount(probe.edge_of_arc)[probe.edge_of_arc] == 1) & (source != target)
        lost = arcs_gone[:, one_way] * graph.edge_weight[probe.arcs[one_way]].abs()
        outside = union.outside_degree.view(count, -1).index_add(1, source[one_way], -lost)
        union = replace(union, outside_degree=outside.clamp(min=0).flatten())
    kept = gone.new_ones(count, graph.arc_count).index_copy(1, probe.arcs, ~arcs_gone)
    return union.take_arcs(kept.flatten().nonzero().flatten())


def _with_lower_degrees(probe: Probe, encoder: Degree, gone: Tensor) -> Features:
    features, logarithm = probe.field.inputs.features, encoder.logarithm
    first = features.shape[1] - len(encoder.names)
    # Degrees are read back from their feature: only that knows which edges the model may see.
    scaled = probe.by_node(probe.entry_values * (probe.entry_features == first)).double()
    degrees = (scaled * logarithm.spread + logarithm.mean).expm1().round().repeat(len(gone), 1)
    source, target = probe.ends
    degrees.index_add_(1, source, -gone.double())
    degrees.index_add_(1, target, -(gone & (source != target)).double())
    degrees = degrees.flatten()
    steps = len(encoder.names) - 1
    block = torch.column_stack(
        [
            (degrees.log1p() - logarithm.mean) / logarithm.spread,
            functional.one_hot(degrees.clamp(max=steps - 1).long(), steps),
        ]
    )
    return append_columns(repeat_rows(_columns_before(features, first), len(gone)), block.float())


def _columns_before(features: Features, end: int) -> Features:
    if isinstance(features, Tensor):
        return features[:, :end]
    pattern, kept = features.pattern, features.pattern.columns < end
    return SparseMatrix.from_entries(
        pattern.rows[kept], pattern.columns[kept], features.values[kept], (features.shape[0], end)
    )


def _zeroed(
    probe: Probe, values: Features, count: int, nodes: Tensor | None, features: Tensor | None
) -> Features:
    node_count = len(probe.node_rows)
    rows = probe.intact.new_ones(count, node_count) if nodes is None else nodes.float()
    columns = probe.intact.new_ones(count, values.shape[1])
    if features is not None:
        columns[:, probe.features] = features.float()
    if isinstance(values, Tensor):
        by_copy = values.view(count, node_count, -1) * rows[:, :, None] * columns[:, None]
        return by_copy.flatten(0, 1)
    pattern = values.pattern
    kept = rows.flatten()[pattern.rows] * columns[pattern.rows // node_count, pattern.columns]
    return replace(values, values=values.values * kept)
