"""Samplers whose seeds are the nodes that walks visit."""

import numpy as np

from engine.graphs.arrays import Ints
from engine.training.sampling import Request, Sample, Sampler, first_distinct, grown, induced

_WALK_LENGTH = 8
_MOST_METROPOLIS_STEPS = 50 * _WALK_LENGTH
"""Walks in a small component would otherwise never fill their batch."""


def _walkers(request: Request) -> Ints:
    return request.starts[: -(-request.size // _WALK_LENGTH)]


def _visited(request: Request) -> Ints:
    walks = request.senders.walks(_walkers(request), _WALK_LENGTH, request.rng)
    return first_distinct(walks.ravel(), request.size)


def _metropolis(request: Request) -> Sample:
    visited = walkers = _walkers(request)
    size = min(request.size, request.senders.node_count)
    for _ in range(_MOST_METROPOLIS_STEPS):
        if len(visited) == size:
            break
        walkers = request.senders.metropolis_step(walkers, request.rng)
        visited = first_distinct(np.concatenate([visited, walkers]), size)
    return induced(request.senders, visited)


RANDOM_WALK = Sampler(
    "random-walk",
    "Random walk",
    "The nodes that short random walks visit, and the edges between them.",
    lambda request: induced(request.senders, _visited(request)),
)
WALK_NEIGHBOURHOOD = Sampler(
    "walk-neighbourhood",
    "Random walk with neighbourhood",
    "The nodes that short random walks visit, with every node that the model can reach from them.",
    lambda request: grown(request.senders, _visited(request), request.hops),
)
METROPOLIS = Sampler(
    "metropolis",
    "Metropolis walk",
    "Walks that favour no hub, continued until they have visited a fixed number of nodes.",
    _metropolis,
)
