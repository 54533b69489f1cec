"""How a sampler declares itself, and the two ways in which seed nodes become a subgraph."""

from collections.abc import Callable
from dataclasses import dataclass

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
class Sample:
    seeds: Ints
    """The nodes whose outputs count."""
    nodes: Ints
    slots: Ints
    """The arcs, as slots of the request's `senders`."""
    is_exact: bool = False
    """Whether the seeds get the very outputs that they get in the whole graph."""


@dataclass(frozen=True)
class Sampler:
    name: str
    title: str
    summary: str
    draw: Callable[[Request], Sample]


SAMPLERS: Registry[Sampler] = Registry(Sampler, "engine.training.samplers", "sampler")


def induced(senders: Neighbours, seeds: Ints) -> Sample:
    """These nodes, and the arcs between them."""
    slots = senders.slots_of(seeds)
    return Sample(seeds, np.sort(seeds), slots[np.isin(senders.end_of_slot[slots], seeds)])


def grown(
    senders: Neighbours, seeds: Ints, hops: int, pick: Callable[[Ints], Ints] | None = None
) -> Sample:
    """These nodes and all within reach of them, by every arc or by those that `pick` gives."""
    nodes, rim, slots = np.sort(seeds), seeds, [seeds[:0]]
    for _ in range(hops):
        slots.append((pick or senders.slots_of)(rim))
        rim = np.setdiff1d(senders.end_of_slot[slots[-1]], nodes)
        nodes = np.sort(np.concatenate([nodes, rim]))
    if pick is None:
        # The rim keeps its self-loops, since a layer would otherwise add a second one.
        slots.append(senders.slots_between(rim, rim))
    return Sample(seeds, nodes, np.concatenate(slots), is_exact=pick is None)


def first_distinct(nodes: Ints, most: int) -> Ints:
    return nodes[np.sort(np.unique(nodes, return_index=True)[1])[:most]]
