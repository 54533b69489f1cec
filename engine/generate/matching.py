"""Approximate graph matching: which of a decoder's slots stands for which node of a graph.

    worth(π) = Σ_i node_gains[i, π(i)] + Σ_t Σ_{i<j} links[t, i, j] link_gains[t, π(i), π(j)]

Finding the best is NP-hard. Here two starts, the given order and a graduated assignment (Gold
and Rangarajan, 1996), are each improved by swaps. A round costs O(k³) for k slots, where the
max-pooling matching of the GraphVAE paper costs O(k⁴).

Shapes: `links` and `link_gains` are (graphs, kinds of edge, k, k), symmetric with an empty
diagonal; `node_gains` is (graphs, k nodes, k slots).
"""

import numpy as np
from scipy.optimize import linear_sum_assignment

from engine.graphs.arrays import Floats, Ints

_SHARPNESS = np.geomspace(0.3, 3, 8, dtype=np.float32)
_BALANCING_ROUNDS = 3
_WORTH_A_SWAP = 1e-3


def match(links: Floats, node_gains: Floats, link_gains: Floats) -> Ints:
    """Shape (graphs, k): the slot of each node."""
    count, size = node_gains.shape[:2]
    starts = (np.tile(np.arange(size), (count, 1)), _graduated(links, node_gains, link_gains))
    found = np.stack([_swapped(start, links, node_gains, link_gains) for start in starts])
    worths = np.stack([worth(slots, links, node_gains, link_gains) for slots in found])
    return found[worths.argmax(axis=0), np.arange(count)]


def worth(slots: Ints, links: Floats, node_gains: Floats, link_gains: Floats) -> Floats:
    of_nodes, of_links = _in_node_order(slots, node_gains, link_gains)
    return np.trace(of_nodes, axis1=1, axis2=2) + (links * of_links).sum(axis=(1, 2, 3)) / 2


def _graduated(links: Floats, node_gains: Floats, link_gains: Floats) -> Ints:
    """A soft matching that grows sharper each round, rounded by the Hungarian method."""
    soft = np.full_like(node_gains, 1 / node_gains.shape[1])
    for sharpness in _SHARPNESS:
        gains = node_gains + (links @ soft[:, None] @ link_gains).sum(axis=1)
        soft = np.exp(np.maximum(sharpness * (gains - gains.max(axis=2, keepdims=True)), -20))
        for _ in range(_BALANCING_ROUNDS):
            soft /= soft.sum(axis=1, keepdims=True)
            soft /= soft.sum(axis=2, keepdims=True)
    return np.stack([linear_sum_assignment(one, maximize=True)[1] for one in soft])


def _swapped(slots: Ints, links: Floats, node_gains: Floats, link_gains: Floats) -> Ints:
    """Makes the best exchange of two nodes' slots, until none helps or k have been made."""
    slots, size = slots.copy(), slots.shape[1]
    busy = np.arange(len(slots))
    for _ in range(size):
        of_nodes, of_links = _in_node_order(slots[busy], node_gains[busy], link_gains[busy])
        moved = of_nodes + (links[busy] @ of_links).sum(axis=1)
        change = moved - np.diagonal(moved, axis1=1, axis2=2)[:, :, None]
        # The edge between the two stays as it is, yet each node's move counted it as lost.
        change = change + change.mT + 2 * (links[busy] * of_links).sum(axis=1)
        flat = change.reshape(len(busy), -1)
        helps = flat.max(axis=1) > _WORTH_A_SWAP
        busy, (one, other) = busy[helps], np.divmod(flat.argmax(axis=1)[helps], size)
        if not len(busy):
            break
        slots[busy, one], slots[busy, other] = slots[busy, other], slots[busy, one]
    return slots


def _in_node_order(slots: Ints, node_gains: Floats, link_gains: Floats) -> tuple[Floats, Floats]:
    placing = np.eye(slots.shape[1], dtype=node_gains.dtype)[slots]
    return node_gains @ placing.mT, placing[:, None] @ link_gains @ placing.mT[:, None]
