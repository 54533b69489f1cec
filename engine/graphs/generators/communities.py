"""Blocks of nodes with a chosen share of edges inside them, and noisy features."""

from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from engine.graphs.arrays import Ints
from engine.graphs.generators.declaration import Generator, numbered, seed_option
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Numbers, Table
from engine.options import Options, option


@dataclass(frozen=True)
class CommunityOptions(Options):
    blocks: int = option(4, "Communities", low=2, high=8)
    block_size: int = option(75, "Nodes in each", low=3, high=250)
    mean_degree: float = option(10.0, "Mean degree", low=1, high=30)
    homophily: float = option(
        0.85, "Homophily", "The share of edges that stay inside a community.", low=0, high=1
    )
    features: int = option(16, "Features", low=0, high=64, rare=True)
    signal: float = option(
        1.35,
        "Feature signal",
        "How far a community's features lie from the origin, in units of their noise.",
        low=0,
        high=5,
    )
    seed: int = seed_option()


def communities(options: CommunityOptions) -> Graph:
    rng = np.random.default_rng(options.seed)
    block_of = np.repeat(np.arange(options.blocks), options.block_size)
    pairs = _pairs(block_of, options, rng)
    features = _features(block_of, options, rng)
    label = Categories("community", block_of, tuple(ascii_uppercase[: options.blocks]))
    table = Table((*features, label), tuple(column.name for column in features), label.name)
    notes = []
    if len(pairs) < _wanted_edges(options):
        notes.append(
            f"The communities are too small for a mean degree of {options.mean_degree:g} at this "
            f"homophily, so it is {2 * len(pairs) / len(block_of):.1f}."
        )
    ids = numbered(len(block_of))
    return Graph.build("Communities", ids, pairs, node_table=table, notes=tuple(notes))


def _wanted_edges(options: CommunityOptions) -> int:
    return round(options.blocks * options.block_size * options.mean_degree / 2)


def _pairs(block_of: Ints, options: CommunityOptions, rng: np.random.Generator) -> Ints:
    """Exactly the homophily asked for, with fewer edges if either kind of pair runs out."""
    pairs = np.column_stack(np.triu_indices(len(block_of), 1))
    inside = block_of[pairs[:, 0]] == block_of[pairs[:, 1]]
    kinds = ((inside, options.homophily), (~inside, 1 - options.homophily))
    total = int(
        min(_wanted_edges(options), *(kind.sum() / share for kind, share in kinds if share))
    )
    within = round(total * options.homophily)
    chosen = [
        rng.choice(np.flatnonzero(kind), count, replace=False)
        for kind, count in ((inside, within), (~inside, total - within))
    ]
    return pairs[np.sort(np.concatenate(chosen))]


def _features(block_of: Ints, options: CommunityOptions, rng: np.random.Generator) -> list[Numbers]:
    """The communities take turns to own a feature, which runs a little higher in its owner."""
    owns = np.arange(options.features) % options.blocks == np.arange(options.blocks)[:, None]
    centres = options.signal * owns / np.sqrt(owns.sum(axis=1, keepdims=True).clip(1))
    values = (centres[block_of] + rng.normal(size=(len(block_of), options.features))).round(3)
    return [Numbers(f"feature {index + 1}", column) for index, column in enumerate(values.T)]


COMMUNITIES = Generator(
    "communities",
    "Communities",
    "Classes whose edges and noisy features each tell part of the answer.",
    CommunityOptions(blocks=3, block_size=15, mean_degree=5.0, features=6),
    communities,
)
