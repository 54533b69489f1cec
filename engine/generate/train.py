"""Trains a generator, keeps the weights with the best validation loss, and scores its samples."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator

import numpy as np
import torch

from engine.errors import UserError
from engine.generate.chemistry import chemistry, smiles
from engine.generate.declaration import GeneratorOptions, Network
from engine.generate.examples import Examples, examples_of
from engine.generate.result import Checkpoint, GenerationProgress, Recipe, TrainedGenerator
from engine.generate.scores import erdos_renyi, score
from engine.graphs.record import Graph
from engine.training.device import choose_device, fix_randomness

PREVIEWS = 12
_CHECKPOINTS = 20
_FEWEST_STEPS_BETWEEN = 25
_VALIDATION_BATCH = 100
_WARM_UP_SHARE = 0.03
_LONGEST_GRADIENT = 10.0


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
    for_training, for_checks, for_samples, for_baseline = np.random.SeedSequence(recipe.seed).spawn(
        4
    )
    rng = np.random.default_rng(for_training)
    outline = examples.outline(rng)
    fix_randomness(recipe.seed, collection)
    network = declared.build(options, outline).to(place)

    history: list[Checkpoint] = []
    for step, train_loss in _optimise(network, examples, options, rng):
        checked = _validation_loss(network, examples, np.random.default_rng(for_checks))
        if not math.isfinite(train_loss + checked):
            raise _diverged()
        if all(checked < earlier.validation_loss for earlier in history):
            best_step = step
            best = {name: value.clone() for name, value in network.state_dict().items()}
        history.append(Checkpoint(step, train_loss, checked))
        if report is not None:
            previews = network.sample(PREVIEWS, np.random.default_rng(for_checks))
            shapes = tuple(one.shape for one in previews)
            report(GenerationProgress(step / options.steps, tuple(history), shapes))
    network.load_state_dict(best)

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
        {name: value.cpu().numpy() for name, value in best.items()},
        tuple(history),
        best_step,
        tuple(samples),
        written,
        tuple(baseline),
        score(shapes, baseline, examples.train, examples.test),
        judged,
        str(place),
        time.perf_counter() - began,
    )


def _optimise(
    network: Network, examples: Examples, options: GeneratorOptions, rng: np.random.Generator
) -> Iterator[tuple[int, float]]:
    """Pauses at each checkpoint, with the step and the mean loss since the one before."""
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    between = max(options.steps // _CHECKPOINTS, _FEWEST_STEPS_BETWEEN)
    losses = []
    for step in range(1, options.steps + 1):
        optimiser.param_groups[0]["lr"] = options.learning_rate * _pace(step, options.steps)
        rows = rng.integers(len(examples.train), size=options.batch_size)
        loss = network.loss([examples.train[row] for row in rows], rng)
        optimiser.zero_grad()
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(network.parameters(), _LONGEST_GRADIENT).isfinite():
            raise _diverged()
        optimiser.step()
        losses.append(loss.item())
        if step % between == 0 or step in (_FEWEST_STEPS_BETWEEN // 5, options.steps):
            yield step, float(np.mean(losses))
            losses = []


def _pace(step: int, steps: int) -> float:
    """A short warm-up, and then half a cosine."""
    return min(step / (_WARM_UP_SHARE * steps), (1 + math.cos(math.pi * (step - 1) / steps)) / 2)


@torch.no_grad()
def _validation_loss(network: Network, examples: Examples, rng: np.random.Generator) -> float:
    """A few graphs are each taken several times, since the loss depends on a random order."""
    shapes = examples.validation * max(_VALIDATION_BATCH // len(examples.validation), 1)
    return network.loss(shapes, rng).item()


def _diverged() -> UserError:
    return UserError("Training diverged: the loss is no longer a number. Lower the learning rate.")
