"""One batch as the steps by which its sampler picked it, for the canvas to play."""

from dataclasses import dataclass

import numpy as np

from engine.errors import UserError
from engine.graphs.arrays import Bools, Ints
from engine.graphs.record import Graph
from engine.graphs.walks import Neighbours
from engine.training.sampling import SAMPLERS, Request


@dataclass(frozen=True, eq=False)
class Picking:
    caption: str
    node_rows: Ints
    """The nodes that this step adds."""
    edge_rows: Ints
    """The edges that it follows."""


@dataclass(frozen=True, eq=False)
class SampleStory:
    steps: tuple[Picking, ...]
    loss_rows: Ints
    """The seeds that are training nodes."""


def sample_story(
    graph: Graph, sampler: str, trains: Bools, size: int, hops: int, fan_out: int, seed: int
) -> SampleStory:
    """`trains` marks the training nodes, and `size` is the number of seeds to aim for."""
    if not trains.any():
        raise UserError("There are no training nodes to sample. Label some first.")
    rng, (arcs, edge_rows) = np.random.default_rng(seed), graph.arcs
    senders = Neighbours(arcs[::-1], graph.node_count)
    starts = rng.permutation(np.flatnonzero(trains))[:size]
    sample = SAMPLERS[sampler].draw(Request(senders, starts, size, hops, fan_out, rng))
    steps = (
        Picking(stage.caption, stage.nodes, np.unique(edge_rows[senders.arc_of_slot[stage.slots]]))
        for stage in sample.stages
    )
    return SampleStory(tuple(steps), sample.seeds[trains[sample.seeds]])
