"""How a sampler declares itself, and the two ways in which seed nodes become a subgraph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.graphs.arrays import Ints
from engine.graphs.walks import Neighbours
from engine.registry import Registry


@dataclass(frozen=True, eq=False)
class Request:
    senders: Neighbours
    """Leads from each node to those whose messages it gets."""
    starts: Ints
    """Training nodes in random order, from which to begin: at most `size`."""
    size: int
    hops: int
    fan_out: int
    rng: np.random.Generator


@dataclass(frozen=True, eq=False)
class Stage:
    """One step of picking: the nodes that it adds, and the arcs that it follows."""

    caption: str
    nodes: Ints
    slots: Ints


@dataclass(frozen=True, eq=False)
class Sample:
    stages: tuple[Stage, ...]
    seeds: Ints
    """The nodes whose outputs count."""
    slots: Ints
    """The arcs, as slots of the request's `senders`."""
    is_exact: bool = False
    """Whether the seeds get the very outputs that they get in the whole graph."""

    @cached_property
    def nodes(self) -> Ints:
        # This kind merges the stages, of which the long ones are sorted already.
        return np.sort(picked(self.stages), kind="stable")


@dataclass(frozen=True)
class Sampler:
    name: str
    title: str
    summary: str
    draw: Callable[[Request], Sample]


SAMPLERS: Registry[Sampler] = Registry(Sampler, "engine.training.samplers", "sampler")


def starting_at(nodes: Ints) -> Stage:
    return Stage("Start at random", nodes, nodes[:0])


def picked(stages: Sequence[Stage]) -> Ints:
    return np.concatenate([stage.nodes for stage in stages])


def induced(senders: Neighbours, stages: Sequence[Stage]) -> Sample:
    """The nodes of these stages as seeds, and the arcs between them."""
    seeds = picked(stages)
    slots = senders.slots_of(seeds)
    slots = slots[np.isin(senders.end_of_slot[slots], seeds)]
    return Sample((*stages, Stage("Keep the edges between them", seeds[:0], slots)), seeds, slots)


def grown(
    senders: Neighbours,
    stages: Sequence[Stage],
    hops: int,
    pick: Callable[[Ints], Ints] | None = None,
) -> Sample:
    """The nodes of these stages as seeds, and all within reach: by every arc, or by `pick`'s."""
    rim = seeds = picked(stages)
    rings: list[Stage] = []
    for hop in range(1, hops + 1):
        slots = (pick or senders.slots_of)(rim)
        rim = _new_nodes(senders, slots, picked([*stages, *rings]))
        rings.append(Stage(f"Hop {hop}: add {'some' if pick else 'all'} neighbours", rim, slots))
    # An exact rim keeps its self-loops, since a layer would otherwise add a second one.
    loops = rim[:0] if pick else senders.loops_at(rim)
    slots = np.concatenate([loops, *(ring.slots for ring in rings)])
    return Sample((*stages, *rings), seeds, slots, is_exact=pick is None)


def _new_nodes(senders: Neighbours, slots: Ints, known: Ints) -> Ints:
    is_new = np.zeros(senders.node_count, dtype=bool)
    is_new[senders.end_of_slot[slots]] = True
    is_new[known] = False
    return np.flatnonzero(is_new)
