"""Lays out each connected component, and packs them into a landscape frame."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from engine.graphs.arrays import Floats
from engine.graphs.layout.embedding import embedding_layout
from engine.graphs.layout.spacing import push_apart, unfold
from engine.graphs.layout.stress import stress_layout

_STRESS_LIMIT = 150
_FEW_COMPONENTS = 10
_NODE_GAP = 0.55
_COMPONENT_GAP = 1.4
_ASPECT = 1.5
_WIDENING = 1.3
_AREA_PER_NODE = 3.0


def lay_out_components(links: sparse.csr_array) -> Floats:
    """Positions centred on the origin, in which a typical short edge is one unit long."""
    labels = csgraph.connected_components(links, directed=False)[1]
    order = np.argsort(labels, kind="stable")
    links = links[order][:, order]
    ends = np.cumsum(np.bincount(labels)).tolist()
    attempts = 4 if len(ends) <= _FEW_COMPONENTS else 1
    # Most small components have the same few shapes.
    by_shape: dict[bytes, Floats] = {}
    drawings = []
    for first, end in zip([0, *ends], ends, strict=False):
        part = links[first:end, first:end].sorted_indices()
        shape = part.indptr.tobytes() + part.indices.tobytes()
        if shape not in by_shape:
            by_shape[shape] = _lay_out_connected(part, attempts)
        drawings.append(by_shape[shape])
    points = np.empty((len(labels), 2))
    points[order] = np.vstack(_pack(drawings))
    return points - (points.min(axis=0) + points.max(axis=0)) / 2


def _lay_out_connected(links: sparse.csr_array, attempts: int) -> Floats:
    count = links.shape[0]
    if count <= 2:
        return np.array([[0.0, 0.0], [1.0, 0.0]])[:count]
    if count <= _STRESS_LIMIT:
        return _level(push_apart(stress_layout(links, attempts), _NODE_GAP, rounds=200))
    points = _level(embedding_layout(links))
    # An embedding comes out round, and a canvas is wide.
    width, height = np.ptp(points, axis=0)
    points[:, 0] *= max(1, _WIDENING * height / width)
    area = 4 * np.pi * points.var(axis=0).mean()
    points = unfold(points * np.sqrt(_AREA_PER_NODE * count / area), links)
    points = push_apart(points, _NODE_GAP, rounds=15)
    return points - points.min(axis=0)


def _level(points: Floats) -> Floats:
    """Turn a drawing so that it fills a landscape frame best, with its corner at the origin."""
    plane = points[:, 0] + 1j * points[:, 1]
    turned = plane * np.exp(1j * np.radians(np.arange(0, 180, 0.5)))[:, None]
    widths, heights = np.ptp(turned.real, axis=1), np.ptp(turned.imag, axis=1)
    best = turned[np.argmin(heights * np.sqrt(widths))]
    return np.column_stack([best.real - best.real.min(), best.imag - best.imag.min()])


def _pack(drawings: list[Floats]) -> list[Floats]:
    """Stack the drawings in columns from the left, the widest first."""
    boxes = np.array([drawing.max(axis=0) for drawing in drawings]) + _COMPONENT_GAP
    height = max(boxes[:, 1].max(), np.sqrt(boxes.prod(axis=1).sum() / _ASPECT))
    columns: list[list[int]] = [[]]
    filled = 0.0
    for index in np.argsort(-boxes[:, 0].round(2), kind="stable").tolist():
        if filled + boxes[index, 1] > height * 1.001:
            columns.append([])
            filled = 0.0
        columns[-1].append(index)
        filled += boxes[index, 1]
    packed, left = list(drawings), 0.0
    for column in columns:
        width, top = boxes[column, 0].max(), boxes[column, 1].sum() / 2
        for index in column:
            top -= boxes[index, 1]
            packed[index] = drawings[index] + np.array([left + (width - boxes[index, 0]) / 2, top])
        left += width
    return packed
