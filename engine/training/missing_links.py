"""Searches a link model's scores for the likeliest pairs that no edge joins."""

from dataclasses import dataclass

import numpy as np
import torch

from engine.errors import UserError
from engine.training.links import LinkNetwork
from engine.training.predictor import Predictor

MOST_CANDIDATES = 20_000
"""In a larger graph, the search keeps to the longest embeddings, which give the top scores."""
_SCORES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class MissingLink:
    source: str
    target: str
    probability: float


def likeliest_links(predictor: Predictor, count: int = 20) -> tuple[MissingLink, ...]:
    """The likeliest first. Held-out edges are no candidates, since they are not missing."""
    network, graph = predictor.shared_network, predictor.graph
    if not isinstance(network, LinkNetwork):
        raise UserError("This run does not predict links. Train one on the link task.")
    if graph.graph_count > 1:
        raise UserError("Missing links are found in a single graph, and this is a collection.")
    embeddings = torch.from_numpy(predictor.embeddings())
    nodes = embeddings.norm(dim=1).argsort(descending=True, stable=True)[:MOST_CANDIDATES]
    place = np.full(graph.node_count, -1)
    place[nodes.numpy()] = np.arange(len(nodes))
    joined = torch.from_numpy(np.sort(place[graph.edges], axis=0))
    scores, pairs = _top_pairs(embeddings[nodes], joined, count)
    chances = (scores.double() + float(network.bias)).sigmoid()
    return tuple(
        MissingLink(graph.node_ids[source], graph.node_ids[target], chance)
        for (source, target), chance in zip(nodes[pairs].tolist(), chances.tolist(), strict=True)
    )


def _top_pairs(
    vectors: torch.Tensor, joined: torch.Tensor, count: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """The highest inner products of vectors that come longest first, and their (pairs, 2) rows."""
    total = len(vectors)
    best, pairs = vectors.new_empty(0), joined.new_empty(0, 2)
    rows_at_once = max(1, _SCORES_AT_ONCE // max(total, 1))
    for start in range(0, total, rows_at_once):
        if len(best) == count and (best >= vectors[start].square().sum()).all():
            break  # No product of shorter vectors can be higher.
        scores = vectors[start : start + rows_at_once] @ vectors[start:].t()
        scores.masked_fill_(torch.ones_like(scores, dtype=torch.bool).tril(), -torch.inf)
        here = joined[:, (joined[0] >= start) & (joined[0] < start + rows_at_once)] - start
        scores[here[0], here[1]] = -torch.inf
        top, places = scores.flatten().topk(min(count, scores.numel()))
        found = torch.stack(torch.unravel_index(places, scores.shape), dim=1) + start
        best, pairs = torch.cat([best, top]), torch.cat([pairs, found])
        kept = best.argsort(descending=True, stable=True)[: min(count, int(best.isfinite().sum()))]
        best, pairs = best[kept], pairs[kept]
    return best, pairs
