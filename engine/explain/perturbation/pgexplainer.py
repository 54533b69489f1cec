"""PGExplainer (Luo et al., 2020).

PyG's version scores an edge's two directions apart, and fits only node and graph predictions.
"""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn

from engine.explain.budget import pass_seconds
from engine.explain.declaration import MOST_FRAMES, Explainer, Findings, Report, Scores, Step
from engine.explain.layers import at_nodes, watch
from engine.explain.perturbation.masks import NEARLY_WHOLE, blur_weight, doubts, misfit
from engine.explain.probe import Probe
from engine.explain.progress import milestones
from engine.explain.result import Question
from engine.explain.targets import sample_targets
from engine.options import Options, option
from engine.training.optimisers import Adam
from engine.training.predictor import Predictor
from engine.training.target import Target

_WIDTH = 64
_MOST_KEPT = 8
_CANDIDATES_AN_EXAMPLE = 12
_LARGEST_LOGIT = 8
_TEMPERATURES = (5.0, 2.0)
_FORWARD_SECONDS = 2.5
"""What all forward passes may cost. Backward passes and the mask network take a few times that."""


@dataclass(frozen=True)
class PGExplainerOptions(Options):
    epochs: int = option(30, "Epochs", low=1, high=1000)
    examples: int = option(
        0,
        "Examples",
        "Predictions of the class to learn from. 0 takes up to 24, as time allows.",
        low=0,
        high=500,
    )
    learning_rate: float = option(0.003, "Learning rate", low=1e-5, high=1, rare=True)
    edge_cost: float = option(
        0.5, "Cost of all the edges", "Higher keeps fewer.", low=0, high=100, rare=True
    )
    sharpness: float = option(
        0.1, "Sharpness", "Pushes the mask to 0 or 1.", low=0, high=100, rare=True
    )


@dataclass(frozen=True, eq=False)
class _Example:
    probe: Probe
    descriptions: Tensor
    """Shape (2, edges, width): both ends' states and the target's, for each order of the ends."""

    @classmethod
    def of(cls, probe: Probe) -> _Example:
        by_layer = [at_nodes(probe, visit, visit.states.detach()) for visit in watch(probe).visits]
        features = probe.field.inputs.features
        # A fixed random projection keeps a wide input small.
        mixing = torch.randn(features.shape[1], _WIDTH, generator=torch.Generator().manual_seed(0))
        by_layer.append(features @ mixing.to(probe.intact.device))
        # At length 1, the states of any model suit the same learning rate.
        states = torch.cat([nn.functional.normalize(one, dim=1) for one in by_layer], dim=1)
        ends = states[probe.ends]
        others = ends.flip(0)
        target = states[probe.field.anchors].mean(dim=0).expand_as(ends)
        if probe.field.graph.directed:
            ends, others = ends[:1].expand_as(ends), ends[1:].expand_as(ends)
        return cls(probe, torch.cat([ends, others, target], dim=2))

    def logits(self, masker: nn.Module) -> Tensor:
        return masker(self.descriptions).mean(dim=0).flatten()


@dataclass(frozen=True, eq=False)
class _Trained:
    examples: int
    by_epoch: dict[int, nn.Sequential]


_KEPT: WeakKeyDictionary[Predictor, dict[Question, _Trained]] = WeakKeyDictionary()
"""Training looks at the class and never at the target, so a mask network serves later targets."""


def _run(probe: Probe, options: PGExplainerOptions, report: Report) -> Findings:
    if len(probe.edge_rows) == 0:
        return Findings([Step("There is no edge to mask", Scores(probe.whole_edges))])
    example, asked = _Example.of(probe), probe.question
    general = replace(asked, target=Target(), class_name=probe.objective.names[probe.chosen])
    kept = _KEPT.setdefault(probe.predictor, {})
    if general not in kept:
        if len(kept) == _MOST_KEPT:
            del kept[next(iter(kept))]
        examples = _examples(probe.predictor, general, options)
        kept[general] = _train(examples, example.descriptions, general.seed, options, report)
    steps = []
    with torch.no_grad():
        for epoch, masker in kept[general].by_epoch.items():
            mask = _tempered(NEARLY_WHOLE + example.logits(masker) / _TEMPERATURES[1]).sigmoid()
            outputs = _masked(probe, mask)
            prediction = probe.prediction(outputs)
            caption = f"Epoch {epoch}, under the mask: {probe.describe(prediction)}"
            steps.append(Step(caption, Scores(mask), prediction))
    learned = f"The mask network learned from {kept[general].examples} predictions."
    return Findings(steps, notes=(learned, *doubts(probe, mask, outputs)))


def _examples(
    predictor: Predictor, general: Question, options: PGExplainerOptions
) -> list[_Example]:
    examples, seconds, wanted = [], 0.0, options.examples or 24
    for probe in _of_the_class(predictor, general, _CANDIDATES_AN_EXAMPLE * wanted):
        examples.append(_Example.of(probe))
        seconds += 0 if options.examples else options.epochs * pass_seconds(probe)
        if len(examples) == wanted or seconds > _FORWARD_SECONDS:
            break
    return examples


def _of_the_class(predictor: Predictor, general: Question, count: int) -> Iterator[Probe]:
    """Of `count` random predictions, those of the explained class; if there is none, any.

    Another class's predictions may hold best with this class's evidence masked, and would teach
    the network to mask it.
    """
    targets = sample_targets(predictor, count, np.random.default_rng(general.seed))
    for any_will_do in (predictor.run.objective.kind == "regression", True):
        found = False
        for target in targets:
            probe = Probe(predictor, replace(general, target=target))
            intact = probe.intact
            is_of_class = intact.argmax() == probe.chosen or probe.quantity_of(intact) > 0
            if len(probe.edge_rows) and (any_will_do or is_of_class):
                found = True
                yield probe
        if found:
            return


def _train(
    examples: list[_Example], like: Tensor, seed: int, options: PGExplainerOptions, report: Report
) -> _Trained:
    rng = torch.Generator().manual_seed(seed)
    masker = nn.Sequential(nn.Linear(like.shape[2], _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, 1))
    for weight in masker.parameters():
        nn.init.uniform_(weight, -(_WIDTH**-0.5), _WIDTH**-0.5, rng)
    masker.to(like.device)
    optimiser = Adam([(list(masker.parameters()), 0.0)], options.learning_rate)
    (hottest, coolest), by_epoch = _TEMPERATURES, {}
    for epoch in range(1, options.epochs + 1):
        temperature = hottest * (coolest / hottest) ** (epoch / options.epochs)
        for example in examples:
            logits = example.logits(masker)
            noise = torch.rand(len(logits), generator=rng).logit(1e-6)
            drawn = NEARLY_WHOLE + (logits + noise.to(like.device, non_blocking=True)) / temperature
            mask = drawn.sigmoid()
            entropy = nn.functional.binary_cross_entropy_with_logits(drawn, mask)
            loss = (
                misfit(example.probe, _masked(example.probe, mask))
                + options.edge_cost * mask.mean()
                + options.sharpness * blur_weight(epoch / options.epochs) * entropy
            )
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        if epoch in milestones(options.epochs, MOST_FRAMES):
            by_epoch[epoch] = deepcopy(masker)
        report(epoch / options.epochs)
    return _Trained(len(examples), by_epoch)


def _tempered(logits: Tensor) -> Tensor:
    """Large logits all give a mask of exactly 1, which would lose their order."""
    return logits / (logits.abs().max() / _LARGEST_LOGIT).clamp(min=1)


def _masked(probe: Probe, mask: Tensor) -> Tensor:
    return probe.scaled_outputs(arcs=mask.index_select(0, probe.edge_of_arc)[None])[0]


PGEXPLAINER = Explainer(
    name="pgexplainer",
    title="PGExplainer",
    family="perturbation",
    summary="Trains one small network, on many predictions, to say from its ends' states whether "
    "an edge is worth keeping.",
    signed=False,
    options=PGExplainerOptions,
    run=_run,
    scored=("edges",),
    seeded=True,
    slow=True,
)
