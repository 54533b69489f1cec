"""Keeps the weights at a few moments of training, so that pages can replay it."""

import numpy as np
from torch import Tensor

from engine.graphs.arrays import Floats
from engine.training.run import Snapshot

_MOST_SNAPSHOTS = 12
_MOST_BYTES = 4 * 1024**2
_GROWTH = 1.35

Weights = dict[str, Tensor]


def as_arrays(weights: Weights) -> dict[str, Floats]:
    """A copy on the host, which opens with or without a GPU."""
    return {name: value.cpu().numpy().copy() for name, value in weights.items()}


class Album:
    """Snapshots at ever longer intervals, starting from the untrained network."""

    def __init__(self, untrained: Weights) -> None:
        size = sum(value.nbytes for value in untrained.values())
        self._room = min(_MOST_SNAPSHOTS, _MOST_BYTES // max(size, 1))
        self._taken = [Snapshot(0, as_arrays(untrained))] if self._room else []

    def after(self, epoch: int, weights: Weights) -> None:
        if self._room > 1 and epoch >= _GROWTH * self._taken[-1].epoch:
            self._taken.append(Snapshot(epoch, as_arrays(weights)))

    def before(self, epoch: int) -> tuple[Snapshot, ...]:
        """As many as there is room for, evenly thinned."""
        earlier = [one for one in self._taken if one.epoch < epoch]
        count = min(self._room, len(earlier))
        places = np.linspace(0, len(earlier) - 1, count).round().astype(int)
        return tuple(earlier[place] for place in places)
