"""Neighbour look-ups and random walks, many at once, whatever the graph's size."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from engine.graphs.arrays import Bools, Floats, Ints


class Neighbours:
    """Arcs, sorted by the node that they leave. A *slot* is a position in that order."""

    def __init__(self, arcs: Ints, node_count: int, weights: Floats | None = None) -> None:
        codes = arcs[0] * node_count + arcs[1]
        self.node_count = node_count
        self.arc_of_slot = np.argsort(codes, kind="stable")
        self.end_of_slot = arcs[1][self.arc_of_slot]
        self.counts = np.bincount(arcs[0], minlength=node_count)
        self._first_slot = np.cumsum(self.counts) - self.counts
        self._codes = codes[self.arc_of_slot]
        self._weights = None if weights is None or (weights == 1).all() else weights

    def slots_of(self, nodes: Ints) -> Ints:
        return _ranges(self._first_slot[nodes], self.counts[nodes])

    def some_slots_of(self, nodes: Ints, most: int, rng: np.random.Generator) -> Ints:
        """Up to `most` distinct slots of each node, each of its slots as likely as another."""
        crowded = self.counts[nodes] > most
        hubs = nodes[crowded, None]
        # Evenly spaced from a random start, so that a hub costs no more than any other node.
        shares = (rng.random(hubs.shape) + np.arange(most)) / most
        drawn = self._first_slot[hubs] + (shares * self.counts[hubs]).astype(np.int64)
        return np.concatenate([self.slots_of(nodes[~crowded]), drawn.ravel()])

    def slots_between(self, starts: Ints, ends: Ints) -> Ints:
        return _ranges(*self._find(starts, ends))

    def loops_at(self, nodes: Ints) -> Ints:
        """The slots of their self-loops."""
        return self._loops[np.isin(self.end_of_slot[self._loops], nodes)]

    def are_joined(self, starts: Ints, ends: Ints) -> Bools:
        return self._find(starts, ends)[1] > 0

    def step(self, nodes: Ints, rng: np.random.Generator) -> Ints:
        """A neighbour of each node, by weight. A node that has none stays where it is."""
        first, counts, draws = self._first_slot[nodes], self.counts[nodes], rng.random(len(nodes))
        if self._weights is None:
            can_move = counts > 0
            slots = first + (draws * counts).astype(np.int64)
        else:
            low, high = self._weight_before[first], self._weight_before[first + counts]
            can_move = high > low
            found = np.searchsorted(self._weight_before, low + draws * (high - low), side="right")
            slots = np.minimum(found, first + counts) - 1
        moved = nodes.copy()
        moved[can_move] = self.end_of_slot[slots[can_move]]
        return moved

    def metropolis_step(self, nodes: Ints, rng: np.random.Generator) -> Ints:
        """A step that is refused often enough for all nodes to be visited equally in the end."""
        proposed = self.step(nodes, rng)
        accepted = rng.random(len(nodes)) * self.counts[proposed] < self.counts[nodes]
        return np.where(accepted, proposed, nodes)

    def walks(
        self,
        starts: Ints,
        length: int,
        rng: np.random.Generator,
        back: float = 1.0,
        away: float = 1.0,
    ) -> Ints:
        """Shape (starts, length).

        As in node2vec, a step's weight is multiplied by `back` if it returns to the node before,
        by 1 if it leads to a neighbour of that node, and otherwise by `away`.
        """
        visited = [starts]
        while len(visited) < length:
            if len(visited) == 1 or back == away == 1:
                visited.append(self.step(visited[-1], rng))
            else:
                visited.append(self._biased_step(visited[-2], visited[-1], back, away, rng))
        return np.column_stack(visited)

    def _biased_step(
        self, before: Ints, nodes: Ints, back: float, away: float, rng: np.random.Generator
    ) -> Ints:
        """By rejection, which needs no table for each pair of arcs."""
        moved, waiting = nodes.copy(), np.arange(len(nodes))
        while len(waiting):
            moved[waiting] = proposed = self.step(nodes[waiting], rng)
            factor = np.where(self.are_joined(before[waiting], proposed), 1.0, away)
            factor[proposed == before[waiting]] = back
            waiting = waiting[rng.random(len(waiting)) * max(back, away, 1) >= factor]
        return moved

    def _find(self, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        codes = starts * self.node_count + ends
        first = np.searchsorted(self._codes, codes)
        return first, np.searchsorted(self._codes, codes, side="right") - first

    @cached_property
    def _loops(self) -> Ints:
        return np.flatnonzero(self._codes == self.end_of_slot * (self.node_count + 1))

    @cached_property
    def _weight_before(self) -> Floats:
        assert self._weights is not None
        sizes = np.abs(self._weights[self.arc_of_slot])
        return np.concatenate([[0], np.cumsum(sizes, dtype=np.float64)])


def _ranges(starts: Ints, lengths: Ints) -> Ints:
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
