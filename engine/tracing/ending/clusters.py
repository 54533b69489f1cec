"""DiffPool after the nodes: the cluster that holds most of one node, level by level."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.graphs.arrays import Floats, Ints
from engine.models.architectures.diffpool import CoarseNetwork, DiffPool
from engine.models.quantities import Given, Quantity, applied, as_array, joined
from engine.models.update import through
from engine.tracing.ending.chapter import Cast, Chapter, Group
from engine.tracing.recorder import Passes


@dataclass(frozen=True, eq=False)
class Level:
    """The nodes, or one level's clusters, with the states that are read out and pooled."""

    slots: Ints
    states: Floats
    chapters: tuple[Chapter, ...] = ()


def shares_by_level(network: DiffPool, passes: Passes) -> list[Floats]:
    """For each pooling step, every item's share in each cluster."""
    coarser = (passes[one][0].output[0].softmax(dim=1) for one in network.coarse_assigners)
    return [as_array(one) for one in (passes[network.assigner[-1]][0].output, *coarser)]


def levels_of(network: DiffPool, passes: Passes, cast: Cast, row: int) -> list[Level]:
    states = as_array(passes[network.embedder[-1]][0].output)
    item_of_node = np.arange(len(states))
    levels = [Level(item_of_node, states)]
    for shares, embedder in zip(
        shares_by_level(network, passes), network.coarse_embedders, strict=True
    ):
        assert isinstance(embedder, CoarseNetwork)
        item_of_node, finer = shares.argmax(axis=1)[item_of_node], levels[-1]
        own, mark = int(item_of_node[row]), f" {len(levels)}" * (network.options.levels > 1)
        members = (np.flatnonzero(item_of_node == one) for one in range(shares.shape[1]))
        slots = cast.join([Group(f"cluster {n}", rows) for n, rows in enumerate(members, start=1)])
        weights = Given.of("C_ij", "the sender’s share in the cluster", shares[:, own])
        pooled = cast.read_out("sum", finer.slots, finer.states, "state", weights)
        pooling = Chapter.of(
            f"Pooling{mark}",
            f"Cluster {own + 1} takes its share of every state",
            int(slots[own]),
            pooled.named("h_i", "the cluster’s state"),
        )
        caption = f"Cluster {own + 1} hears the other clusters, and has a new state"
        layers = (
            Chapter.of(
                f"Cluster layer{mark}{'.' if mark else ' '}{number}", caption, pooling.slot, one
            )
            for number, one in enumerate(_layers(embedder, passes, cast, slots, own), start=1)
        )
        levels.append(Level(slots, as_array(passes[embedder][0].output[0]), (pooling, *layers)))
    return levels


def _layers(
    embedder: CoarseNetwork, passes: Passes, cast: Cast, slots: Ints, own: int
) -> Iterator[Quantity]:
    ties = as_array(passes[embedder][0].arguments[1][0, own])
    title = "the tie between two clusters, as a share of the receiver’s ties"
    weights = Given.of("c_ij", title, ties / max(ties.sum(), 1))
    for layer, norm in zip(embedder.layers, embedder.norms, strict=True):
        states = as_array(passes[layer][0].given[0].chunk(2, dim=1)[1])
        state = Given.of("h_i", "state", states[own])
        heard = cast.read_out("sum", slots, states, "state", weights).named("a_i", "aggregate")
        result = through(layer, joined(heard, state))
        result = result + state if embedder.residual else result
        yield applied("ReLU", through(norm, result)).named("h′_i", "new state")
