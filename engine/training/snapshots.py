"""Keeps the weights at a few moments of training, so that pages can replay it."""

import numpy as np
from torch import nn

from engine.graphs.arrays import Floats
from engine.training.run import Snapshot

_MOST_SNAPSHOTS = 12
_MOST_BYTES = 4 * 1024**2
_GROWTH = 1.35


def weights_of(network: nn.Module) -> dict[str, Floats]:
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


class Album:
    """Snapshots at ever longer intervals, starting from the untrained network."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network
        size = sum(value.nbytes for value in network.state_dict().values())
        self._room = min(_MOST_SNAPSHOTS, _MOST_BYTES // max(size, 1))
        self._taken = [Snapshot(0, weights_of(network))] if self._room else []

    def after(self, epoch: int) -> None:
        if self._room > 1 and epoch >= _GROWTH * self._taken[-1].epoch:
            self._taken.append(Snapshot(epoch, weights_of(self._network)))

    def before(self, epoch: int) -> tuple[Snapshot, ...]:
        """As many as there is room for, evenly thinned."""
        earlier = [one for one in self._taken if one.epoch < epoch]
        count = min(self._room, len(earlier))
        places = np.linspace(0, len(earlier) - 1, count).round().astype(int)
        return tuple(earlier[place] for place in places)
