"""Samplers whose seeds are the nodes that walks visit."""

import numpy as np

from engine.training.sampling import Request, Sampler, Stage, grown, induced, starting_at

_WALK_LENGTH = 8
_MOST_METROPOLIS_STEPS = 50 * _WALK_LENGTH
"""Walks in a small component would otherwise never fill their batch."""


def _walk(request: Request, metropolis: bool = False) -> list[Stage]:
    """One walker for every few seeds, until the walks end or the batch is full."""
    senders = request.senders
    move = senders.metropolis_step if metropolis else senders.step
    visited = walkers = request.starts[: -(-request.size // _WALK_LENGTH)]
    stages = [starting_at(walkers)]
    for step in range(1, _MOST_METROPOLIS_STEPS if metropolis else _WALK_LENGTH):
        room = min(request.size, senders.node_count) - len(visited)
        if room == 0:
            break
        before, walkers = walkers, move(walkers, request.rng)
        new = request.rng.permutation(np.setdiff1d(walkers, visited))[:room]
        visited = np.concatenate([visited, new])
        if len(new) or not metropolis:
            inside = np.isin(walkers, visited)
            followed = senders.slots_between(before[inside], walkers[inside])
            stages.append(Stage(f"Step {step}", new, followed))
    return stages


RANDOM_WALK = Sampler(
    "random-walk",
    "Random walk",
    "The nodes that short random walks visit, and the edges between them.",
    lambda request: induced(request.senders, _walk(request)),
)
WALK_NEIGHBOURHOOD = Sampler(
    "walk-neighbourhood",
    "Random walk with neighbourhood",
    "The nodes that short random walks visit, with every node that the model can reach from them.",
    lambda request: grown(request.senders, _walk(request), request.hops),
)
METROPOLIS = Sampler(
    "metropolis",
    "Metropolis walk",
    "Walks that favour no hub, continued until they have visited a fixed number of nodes.",
    lambda request: induced(request.senders, _walk(request, metropolis=True)),
)
