"""Trains a generator, keeps the weights with the best validation loss, and scores its samples."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import replace

import numpy as np
import torch

from engine.errors import UserError
from engine.generate.chemistry import chemistry, smiles
from engine.generate.declaration import DIVERGED, GeneratorOptions, Network
from engine.generate.examples import Examples, examples_of
from engine.generate.result import Checkpoint, GenerationProgress, Recipe, TrainedGenerator
from engine.generate.scores import erdos_renyi, score
from engine.graphs.record import Graph
from engine.training.device import choose_device, fix_randomness, within_memory

PREVIEWS = 12
_CHECKPOINTS = 20
_FIRST_CHECKPOINT, _FEWEST_STEPS_BETWEEN = 5, 15
_STEPS_BETWEEN_REPORTS = 5
_VALIDATION_BATCH = 100
_WARM_UP_SHARE = 0.03
_LONGEST_GRADIENT = 10.0


@within_memory()
def train_generator(
    collection: Graph,
    recipe: Recipe,
    device: str = "auto",
    report: Callable[[GenerationProgress], None] | None = None,
) -> TrainedGenerator:
    """It seeds the whole process, so a server has to call it in a worker."""
    began, declared, place = time.perf_counter(), recipe.declaration, choose_device(device)
    options = declared.options.picked_from(recipe.options)
    examples = examples_of(collection, declared.most_nodes, recipe.seed)
    # Separate streams, so that watching the training changes nothing.
    streams = np.random.SeedSequence(recipe.seed).spawn(4)
    for_training, for_checks, for_samples, for_baseline = streams
    rng = np.random.default_rng(for_training)
    outline = examples.outline(rng)
    fix_randomness(recipe.seed, collection)
    network = declared.build(options, outline).to(place)

    history, best_step = _fit(network, examples, options, rng, for_checks, report)

    samples = network.sample(options.samples, np.random.default_rng(for_samples))
    shapes, vocabulary = tuple(one.shape for one in samples), examples.vocabulary
    baseline = erdos_renyi(examples.train, options.samples, np.random.default_rng(for_baseline))
    written, judged = tuple[str, ...](), None
    if vocabulary.molecular:
        written = tuple(smiles(shape, vocabulary) for shape in shapes)
        judged = chemistry(written, [smiles(shape, vocabulary) for shape in examples.train])
    return TrainedGenerator(
        recipe,
        examples,
        outline,
        {name: value.cpu().numpy() for name, value in network.state_dict().items()},
        history,
        best_step,
        tuple(samples),
        written,
        tuple(baseline),
        score(shapes, baseline, examples.train, examples.test),
        judged,
        str(place),
        time.perf_counter() - began,
    )


def _fit(
    network: Network,
    examples: Examples,
    options: GeneratorOptions,
    rng: np.random.Generator,
    for_checks: np.random.SeedSequence,
    report: Callable[[GenerationProgress], None] | None,
) -> tuple[tuple[Checkpoint, ...], int]:
    """Leaves the network at its best checkpoint, and gives them all and that one's step."""
    between = max(options.steps // _CHECKPOINTS, _FEWEST_STEPS_BETWEEN)
    progress, losses = GenerationProgress(0, (), ()), []
    for step, loss in enumerate(_optimise(network, examples, options, rng), start=1):
        losses.append(loss)
        if step % between == 0 or step in (_FIRST_CHECKPOINT, options.steps):
            checked = _validation_loss(network, examples, np.random.default_rng(for_checks))
            if all(checked < earlier.validation_loss for earlier in progress.history):
                best_step, best = step, deepcopy(network.state_dict())
            history = (*progress.history, Checkpoint(step, float(np.mean(losses)), checked))
            previews = network.sample(PREVIEWS, np.random.default_rng(for_checks)) if report else []
            progress = GenerationProgress(0, history, tuple(one.shape for one in previews))
            losses = []
        if report and step % _STEPS_BETWEEN_REPORTS == 0:
            report(replace(progress, share=step / options.steps))
    network.load_state_dict(best)
    return progress.history, best_step


def _optimise(
    network: Network, examples: Examples, options: GeneratorOptions, rng: np.random.Generator
) -> Iterator[float]:
    """Gives each step's loss."""
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    for step in range(1, options.steps + 1):
        optimiser.param_groups[0]["lr"] = options.learning_rate * _pace(step, options.steps)
        rows = rng.integers(len(examples.train), size=options.batch_size)
        loss = network.loss([examples.train[row] for row in rows], rng)
        optimiser.zero_grad()
        loss.backward()
        _finite(torch.nn.utils.clip_grad_norm_(network.parameters(), _LONGEST_GRADIENT))
        optimiser.step()
        yield _finite(loss)


def _pace(step: int, steps: int) -> float:
    """A short warm-up, and then half a cosine."""
    return min(step / (_WARM_UP_SHARE * steps), (1 + math.cos(math.pi * (step - 1) / steps)) / 2)


@torch.no_grad()
def _validation_loss(network: Network, examples: Examples, rng: np.random.Generator) -> float:
    """A few graphs are each taken several times, since the loss depends on a random order."""
    shapes = examples.validation * max(_VALIDATION_BATCH // len(examples.validation), 1)
    return _finite(network.loss(shapes, rng))


def _finite(value: torch.Tensor) -> float:
    if not math.isfinite(number := value.item()):
        raise UserError(DIVERGED)
    return number
