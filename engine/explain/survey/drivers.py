"""Which features and motifs argue for each class, over many explained predictions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np

from engine.explain.checks.ranking import merits
from engine.explain.explain import explain
from engine.explain.result import Explanation, Question
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph
from engine.training.predictor import Predictor
from engine.training.target import Target

METHOD = "integrated-gradients"
_FAINTEST = 0.1
"""An edge that scores less than this share of the strongest joins no motif."""


@dataclass(frozen=True, eq=False)
class Sighting:
    """What one explanation adds to the picture of its predicted class."""

    target: Target
    class_name: str
    features: dict[str, float]
    motif: Graph | None


@dataclass(frozen=True, eq=False)
class Motif:
    example: Graph
    found_at: Target
    count: int


@dataclass(frozen=True, eq=False)
class Drivers:
    class_name: str
    targets: int
    features: tuple[tuple[str, float], ...]
    """Mean scores, the greatest in size first. A feature that a target lacks counts as 0."""
    motifs: tuple[Motif, ...]
    """The commonest first."""


def sight(predictor: Predictor, targets: Sequence[Target], motif_edges: int) -> list[Sighting]:
    regression = predictor.run.objective.kind == "regression"
    sightings = []
    for target in targets:
        found = explain(predictor, Question(target, METHOD))
        features = dict(zip(found.feature_names, found.feature_scores.tolist(), strict=True))
        ranked = merits(found, "edges", regression)
        motif = _motif(target.holder(predictor.graph), found, ranked, motif_edges)
        sightings.append(Sighting(target, found.class_name, features, motif))
    return sightings


def drivers(sightings: Sequence[Sighting]) -> list[Drivers]:
    """For each class that was predicted, the commonest first."""
    classes = Counter(sighting.class_name for sighting in sightings).most_common()
    return [
        _of_class(name, [one for one in sightings if one.class_name == name]) for name, _ in classes
    ]


def _of_class(class_name: str, sightings: list[Sighting]) -> Drivers:
    means: dict[str, float] = {}
    shapes: dict[str, Motif] = {}
    for sighting in sightings:
        for name, score in sighting.features.items():
            means[name] = means.get(name, 0) + score / len(sightings)
        if sighting.motif is not None:
            shape = _shape(sighting.motif)
            seen = shapes.get(shape, Motif(sighting.motif, sighting.target, 0))
            shapes[shape] = Motif(seen.example, seen.found_at, seen.count + 1)
    return Drivers(
        class_name,
        len(sightings),
        tuple(sorted(means.items(), key=lambda pair: -abs(pair[1]))),
        tuple(sorted(shapes.values(), key=lambda motif: -motif.count)),
    )


def _motif(graph: Graph, explanation: Explanation, ranked: Floats, size: int) -> Graph | None:
    rows = explanation.edge_rows[
        _connected_top(graph.edges[:, explanation.edge_rows], ranked, size)
    ]
    if not len(rows):
        return None
    piece = graph.take_edges(rows).take_nodes(np.unique(graph.edges[:, rows]))
    return replace(piece, positions=None)


def _connected_top(ends: Ints, ranked: Floats, size: int) -> list[int]:
    """Grown from the strongest edge, by the strongest that touches it each time."""
    chosen: list[int] = []
    is_open = ranked > _FAINTEST * ranked.max(initial=0)
    touching = is_open
    while len(chosen) < size and touching.any():
        chosen.append(int(np.where(touching, ranked, -np.inf).argmax()))
        is_open[chosen[-1]] = False
        touching = is_open & np.isin(ends, ends[:, chosen]).any(axis=0)
    return chosen


def _shape(motif: Graph) -> str:
    """Equal for motifs that are alike, down to elements and edge types."""
    network = nx.DiGraph() if motif.directed else nx.Graph()
    names = motif.display_names if motif.molecular else ("",) * motif.node_count
    kinds = motif.types_or_blanks.texts
    network.add_nodes_from((row, {"kind": name}) for row, name in enumerate(names))
    network.add_edges_from(
        (*ends, {"kind": kind}) for ends, kind in zip(motif.edges.T.tolist(), kinds, strict=True)
    )
    return str(nx.weisfeiler_lehman_graph_hash(network, "kind", "kind"))
