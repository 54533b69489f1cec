"""A batch of graphs that grow one node at a time, and what GraphRNN is shown at each choice."""

from __future__ import annotations

import numpy as np

from engine.generate.examples import Outline
from engine.generate.shapes import one_hot
from engine.graphs.arrays import Bools, Floats, Ints

_LARGEST_RING = 8
_FAR = 1_000


class Growth:
    """No input depends on the choice that it is for, or on a later one. So the same code serves
    training, where `kinds` and `links` are known in full, and sampling, which fills them in.
    """

    def __init__(self, outline: Outline, kinds: Ints, links: Ints) -> None:
        self.kinds, self.links = kinds, links
        self._window, self._vocabulary = outline.window, outline.vocabulary
        self._most_nodes, self._connected = outline.most_nodes, outline.connected
        self._hops = np.full(links.shape, _FAR, dtype=np.int16)
        self._bonds = np.zeros((*kinds.shape, outline.vocabulary.link_kinds), dtype=np.float32)

    def candidates(self, node: int) -> Ints:
        """The earlier nodes to which `node` may link, in the order in which they are weighed."""
        return np.arange(max(node - self._window, 0), node)

    def node_input(self, node: int) -> Floats:
        """The last node's kind, its links with the nearest first, and how many there are so far."""
        count, vocabulary = len(self.kinds), self._vocabulary
        kind, row = np.zeros(count, dtype=int), np.zeros((count, self._window), dtype=int)
        if node > 0:
            kind, earlier = self.kinds[:, node - 1], self.candidates(node - 1)[::-1]
            row[:, : len(earlier)] = self.links[:, node - 1, earlier]
        bits = self._link_bits(row).reshape(count, -1)
        so_far = one_hot(np.full(count, min(node, self._most_nodes)), self._most_nodes + 1)
        return np.hstack([one_hot(kind, vocabulary.node_kinds + 1), bits, so_far])

    def link_inputs(self, node: int, candidates: Ints) -> Floats:
        """Shape (graphs, candidates, inputs): the last choice, and how far back this one is."""
        follows = candidates > max(node - self._window, 0)
        last = self.links[:, node, candidates - 1] * follows
        back = np.broadcast_to(node - 1 - candidates, last.shape)
        parts = [one_hot(last, self._vocabulary.link_kinds + 1), one_hot(back, self._window)]
        if self._vocabulary.molecular:
            parts += self._chemistry(node, candidates)
        return np.concatenate(parts, axis=-1)

    def must_link(self, node: int) -> Bools:
        """Where the last candidate is all that can keep a graph in one piece, if it has to be."""
        return np.asarray(~self.links[:, node, : node - 1].any(axis=1) & self._connected)

    def settle(self, node: int) -> None:
        """Call once the links of `node` are all chosen."""
        if not self._vocabulary.molecular:
            return
        row = self.links[:, node, :node]
        bits = self._link_bits(row)
        self._bonds[:, :node] += bits
        self._bonds[:, node] = bits.sum(axis=1)
        hops = self._hops[:, :node, :node]
        reach = np.where(row[:, :, None] > 0, hops, _FAR).min(axis=1, initial=_FAR) + 1
        np.minimum(hops, reach[:, :, None] + reach[:, None, :], out=hops)
        self._hops[:, node, :node] = self._hops[:, :node, node] = reach
        self._hops[:, node, node] = 0

    def _chemistry(self, node: int, candidates: Ints) -> list[Floats]:
        """Both atoms' elements and bonds so far, and the size of the ring that would close."""
        chosen = self.links[:, node, None, :node] * (np.arange(node) < candidates[:, None])
        hops = np.where(chosen > 0, self._hops[:, candidates, :node], _FAR).min(axis=-1)
        ring = np.where(hops >= _FAR, 0, np.minimum(hops + 2, _LARGEST_RING))
        own_kind = np.broadcast_to(self.kinds[:, node, None], ring.shape)
        kinds = self._vocabulary.node_kinds + 1
        return [
            one_hot(own_kind, kinds),
            one_hot(self.kinds[:, candidates], kinds),
            self._link_bits(chosen).sum(axis=2),
            self._bonds[:, candidates],
            one_hot(ring, _LARGEST_RING + 1),
        ]

    def _link_bits(self, links: Ints) -> Floats:
        return one_hot(links, self._vocabulary.link_kinds + 1)[..., 1:]


def input_widths(outline: Outline) -> tuple[int, int]:
    """Of `node_input` and of `link_inputs`."""
    growth = Growth(outline, np.zeros((1, 2), dtype=int), np.zeros((1, 2, 2), dtype=int))
    return growth.node_input(1).shape[-1], growth.link_inputs(1, growth.candidates(1)).shape[-1]
