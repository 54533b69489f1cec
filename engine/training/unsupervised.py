"""Learning embeddings with no labels. Only a linear head is fitted afterwards."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from engine.graphs.arrays import Bools, Floats, Ints
from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.models.abilities import SelfTaught, is_lookup
from engine.models.declaration import ARCHITECTURES
from engine.models.sparse import Features
from engine.models.tensors import GraphTensors
from engine.training.heads import LinearMap, fit_probe
from engine.training.inputs import Inputs, fit_encoding, to_tensor
from engine.training.labels import Truth
from engine.training.loop import require_finite
from engine.training.options import TrainingOptions
from engine.training.run import Baseline, Scores, Settings
from engine.training.structure import PROPERTY_COUNT, node_properties, symmetric_adjacency
from engine.training.task import (
    Experiment,
    Task,
    build_model,
    decide_nodes,
    embed,
    embedding_width,
    sizes_for,
)


class EmbeddingNetwork(nn.Module):
    """An encoder, and a head that reads its embeddings at length 1 and sends no gradient back."""

    def __init__(self, graph: Graph, settings: Settings, encoding: Encoding, outputs: int) -> None:
        super().__init__()
        self.width = embedding_width(graph, settings)
        self.encoder = build_model(settings, sizes_for(encoding, self.width))
        taught = isinstance(self.encoder, SelfTaught)
        self.properties = None if taught else nn.Linear(self.width, PROPERTY_COUNT)
        # The number of classes must not shift the random draws that train the encoder.
        with torch.random.fork_rng(devices=[]):
            self.head = nn.Linear(self.width, outputs)

    def forward(self, features: Features, graph: GraphTensors) -> Tensor:
        return self.head(functional.normalize(self.encoder(features, graph), dim=1))


class EmbeddingExperiment(Experiment):
    """Trains on the `present` nodes: by the encoder's own loss, or else on their properties."""

    def __init__(
        self, task: Task, graph: Graph, settings: Settings, present: Bools, device: torch.device
    ) -> None:
        self._graph, self._present, self._device = graph, present, device
        self._options = TrainingOptions.picked_from(settings.options)
        if is_lookup(ARCHITECTURES[settings.model]):
            self.encoding = Encoding.of_markers(graph)
        else:
            seen = graph if present.all() else graph.take_nodes(np.flatnonzero(present))
            self.encoding = fit_encoding(seen, self._options)
        self._training = self.whole = task.feeder(
            graph, Inputs.encode(graph, self.encoding, device), settings
        )
        if not present.all():
            inputs = Inputs.encode_nodes(graph, present, self.encoding, device)
            self._training = task.feeder(graph, inputs, settings)

    @abstractmethod
    def fit_head(self, points: Floats) -> LinearMap: ...

    def losses(self, network: nn.Module) -> Iterator[Tensor]:
        assert isinstance(network, EmbeddingNetwork)
        for batch in self._training.batches(self._present, self._options):
            if isinstance(network.encoder, SelfTaught):
                inputs = batch.inputs
                yield from network.encoder.own_losses(inputs.features, inputs.graph, batch.is_seed)
            elif network.properties is not None:
                decided = decide_nodes(network.encoder, batch)
                guessed = network.properties(decided.outputs)
                yield functional.mse_loss(guessed, self._properties[decided.rows]) + decided.penalty

    def predict(self, network: nn.Module) -> Floats:
        """Fits the network's head on the way."""
        assert isinstance(network, EmbeddingNetwork)
        everyone = np.ones(self._graph.node_count, dtype=bool)
        embeddings = embed(network.encoder, self.whole, everyone, network.width)
        require_finite(embeddings.norm(dim=1).cpu().numpy(), self._options)
        points = functional.normalize(embeddings, dim=1)
        head = self.fit_head(points.cpu().numpy())
        network.head.weight.copy_(to_tensor(head.weight, self._device))
        network.head.bias.copy_(to_tensor(head.bias, self._device))
        return self.objective.interpret(network.head(points).cpu().numpy())

    @cached_property
    def _properties(self) -> Tensor:
        return to_tensor(node_properties(symmetric_adjacency(self._graph)), self._device)


class ProbeExperiment(EmbeddingExperiment):
    """The node task for a model that teaches itself."""

    notes = (
        "The embeddings were learned with no labels. A linear probe reads the label off them.",
    )

    def __init__(
        self, task: Task, graph: Graph, settings: Settings, split: Ints, device: torch.device
    ) -> None:
        label = task.label(graph)
        assert label is not None
        unseen = settings.options["inductive"] or graph.graph_count > 1
        present = split <= Part.TRAIN if unseen else np.ones(len(split), dtype=bool)
        super().__init__(task, graph, settings, present, device)
        self._truth = Truth(label, split)
        self.split, self.objective = split, self._truth.objective

    def fit_head(self, points: Floats) -> LinearMap:
        return fit_probe(points, self._truth)

    def scores(self, predictions: Floats, part: Part) -> Scores:
        return self._truth.scores(predictions, part)

    def simple_baselines(self) -> tuple[Baseline, ...]:
        return (self._truth.constant_baseline(),)
