"""Learning which pairs of nodes are joined, from the training edges alone."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn import functional

from engine.graphs.arrays import Bools, Floats, Ints
from engine.graphs.record import Graph, Part
from engine.models.abilities import outputs_and_penalty
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.training import metrics
from engine.training.feeder import Batch
from engine.training.inputs import Inputs, fit_encoding, to_tensor
from engine.training.options import TrainingOptions
from engine.training.run import Baseline, Objective, Scores, Settings
from engine.training.splits import deal, pair_codes, watched
from engine.training.task import Evaluation, Experiment, Task, embed

_PAIRS_AT_ONCE = 100_000
_NEIGHBOURS_AT_ONCE = 5_000_000
_MOST_SCORED_PAIRS = 100_000
_FEWEST_TO_VALIDATE = 10
_DRAWS_BEFORE_REPEATING = 10
_SCORED_PARTS = (Part.TRAIN, Part.VALIDATION, Part.TEST)


class LinkNetwork(nn.Module):
    """The log-odds of a link is z_u · z_v + b. The paper has no b, and so few odds below evens."""

    def __init__(self, encoder: nn.Module, width: int) -> None:
        super().__init__()
        self.encoder, self.width = encoder, width
        self.bias = nn.Parameter(torch.zeros(()))

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        return self.encoder(features, graph)

    def log_odds(self, embeddings: Tensor, pairs: Tensor) -> Tensor:
        products = [
            (embeddings.index_select(0, some[0]) * embeddings.index_select(0, some[1])).sum(dim=1)
            for some in pairs.split(_PAIRS_AT_ONCE, dim=1)
        ]
        return torch.cat(products) + self.bias

    def outputs(self, embeddings: Tensor, pairs: Tensor) -> Tensor:
        """Logits of "no link" and "link"."""
        return functional.pad(self.log_odds(embeddings, pairs)[:, None], (1, 0))


class LinkExperiment(Experiment):
    objective = Objective("classes", ("no link", "link"))

    def __init__(self, task: Task, graph: Graph, settings: Settings, device: torch.device) -> None:
        self._graph, self._device = graph, device
        self._options = options = TrainingOptions.picked_from(settings.options)
        codes = pair_codes(graph.edges, graph.node_count)
        self.split = deal(codes, graph.edges[0] != graph.edges[1], options, _FEWEST_TO_VALIDATE)
        seen = np.flatnonzero(self.split <= Part.TRAIN)
        self._seen = graph.take_edges(seen)
        self.encoding = fit_encoding(self._seen, options)
        self.whole = task.feeder(
            graph, Inputs.encode_edges(graph, seen, self.encoding, device), settings
        )
        self._everyone = np.ones(graph.node_count, dtype=bool)
        rng, known = np.random.default_rng(options.split_seed), np.unique(codes)
        self._trials = {
            part: _trial(np.unique(codes[self.split == part]), known, graph.node_count, rng)
            for part in _SCORED_PARTS
        }
        self._log_odds: dict[Part, Floats] = {}
        self.notes = ("Held-out edges are hidden from the model, also when it predicts.",)
        if graph.directed:
            self.notes += ("A link gets the same score in both directions.",)

    def losses(self, network: nn.Module) -> Iterator[Tensor]:
        assert isinstance(network, LinkNetwork)
        for batch in self.whole.batches(self._everyone, self._options):
            links, others, is_unjoined = _links_and_others(batch)
            if links.shape[1]:
                inputs = batch.inputs
                nodes, penalty = outputs_and_penalty(network.encoder, inputs.features, inputs.graph)
                odds = network.log_odds(nodes, links), network.log_odds(nodes, others)
                yield _loss(*odds, is_unjoined) + penalty

    def evaluate(self, network: nn.Module) -> Evaluation:
        assert isinstance(network, LinkNetwork)
        trained, held, wanted = self._watched
        nodes = embed(network.encoder, self.whole, wanted, network.width)
        train_score = metrics.area_under_curve(*_judge(network, nodes, trained))
        if held.numel() == 0:
            return Evaluation(train_score)
        links, others = _judge(network, nodes, held)
        loss = _loss(links, others, torch.ones_like(others))
        return Evaluation(train_score, loss, metrics.area_under_curve(links, others))

    def predict(self, network: nn.Module) -> Floats:
        assert isinstance(network, LinkNetwork)
        nodes = embed(network.encoder, self.whole, self._everyone, network.width)
        for part, trial in self._trials.items():
            odds = _judge(network, nodes, to_tensor(trial, self._device))
            self._log_odds[part] = odds.cpu().numpy()
        outputs = network.outputs(nodes, to_tensor(self._graph.edges, self._device))
        return self.objective.interpret(outputs.cpu().numpy())

    def scores(self, predictions: Floats, part: Part) -> Scores:
        return metrics.link_scores(*self._log_odds[part])

    def simple_baselines(self) -> tuple[Baseline, ...]:
        links, others = (adamic_adar(self._seen, pairs) for pairs in self._trials[Part.TEST])
        return (Baseline("Adamic–Adar", metrics.link_scores(links, others)),)

    @cached_property
    def _watched(self) -> tuple[Tensor, Tensor, Bools]:
        """The training and validation pairs that score each epoch, and the nodes that they need."""
        trained, held = self._trials[Part.TRAIN], self._trials[Part.VALIDATION]
        trained = trained[:, :, watched(np.arange(trained.shape[2]))]
        wanted = self._everyone
        if self.whole.is_costly:
            held = held[:, :, watched(np.arange(held.shape[2]))]
            wanted = np.bincount(np.dstack([trained, held]).ravel(), minlength=len(wanted)) > 0
        return to_tensor(trained, self._device), to_tensor(held, self._device), wanted


def _judge(network: LinkNetwork, embeddings: Tensor, trial: Tensor) -> Tensor:
    return torch.stack([network.log_odds(embeddings, pairs) for pairs in trial])


def adamic_adar(graph: Graph, pairs: Ints) -> Floats:
    """For each pair, the sum of 1 / log(degree) over the neighbours that its nodes share."""
    ends = graph.edges[:, graph.edges[0] != graph.edges[1]]
    joined = sparse.csr_array((np.ones(ends.shape[1]), ends), shape=(graph.node_count,) * 2)
    joined = (joined + joined.T).sign()
    degrees = joined.sum(axis=1)
    worth = 1 / np.log(np.maximum(degrees, 2))
    groups = np.array_split(pairs, 1 + int(degrees[pairs].sum()) // _NEIGHBOURS_AT_ONCE, axis=1)
    return np.concatenate([(joined[first] * joined[second]) @ worth for first, second in groups])


def _trial(links: Ints, known: Ints, node_count: int, rng: np.random.Generator) -> Ints:
    """Shape (2, 2, pairs): these links, then as many random pairs that no edge joins."""
    links = watched(links, _MOST_SCORED_PAIRS)
    others = links[:0]
    for attempt in itertools.count():
        # In an all but complete graph, the few free pairs are used many times over.
        if len(others) >= len(links) or (len(others) and attempt >= _DRAWS_BEFORE_REPEATING):
            break
        drawn = rng.integers(node_count, size=(2, len(links) + 10_000))
        codes = pair_codes(drawn[:, drawn[0] != drawn[1]], node_count)
        nearest = known[np.searchsorted(known, codes).clip(max=len(known) - 1)]
        others = np.concatenate([others, codes[nearest != codes]])
    return np.array(
        [np.divmod(codes, node_count) for codes in (links, np.resize(others, len(links)))]
    )


def _links_and_others(batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
    """The arcs into the seeds, as many random pairs, and which of those the batch does not join."""
    graph = batch.inputs.graph
    links = graph.derive(_between_two_nodes)
    if not batch.all_seeds:
        links = links[:, batch.is_seed[links[1]]]
    if batch.all_seeds or batch.is_seed.all():
        others = torch.randint_like(links, graph.node_count)
    else:
        # Rim nodes hear less than seeds do, so false pairs must have the same kinds of ends.
        shuffled = torch.randperm(links.shape[1], device=graph.device)
        others = torch.stack([links[0, shuffled], links[1]])
    known, codes = graph.derive(_joined_codes), others[0] * graph.node_count + others[1]
    return links, others, known[torch.searchsorted(known, codes)] != codes


def _between_two_nodes(graph: GraphTensors) -> Tensor:
    source, target = graph.edge_index
    return graph.edge_index[:, source != target]


def _joined_codes(graph: GraphTensors) -> Tensor:
    """Sorted. Each node counts as joined to itself, so no pair's code lies past the last."""
    selves = torch.arange(graph.node_count, device=graph.device).expand(2, -1)
    first, second = torch.cat([graph.edge_index, graph.edge_index.flip(0), selves], dim=1)
    return (first * graph.node_count + second).unique()


def _loss(links: Tensor, others: Tensor, counted: Tensor) -> Tensor:
    """Cross-entropy, with links and the counted other pairs weighted equally."""
    false_alarms = (functional.softplus(others) * counted).sum() / counted.sum().clamp(min=1)
    return (functional.softplus(-links).mean() + false_alarms) / 2
