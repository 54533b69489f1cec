"""Times Hopscope and PyG in turn on the same work. `section()` gives the table and its method."""

import math
import multiprocessing
import resource
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice

import numpy as np
import torch
from scipy import sparse

from benchmarks import pyg_recipes
from benchmarks.page import gigabytes, met, table
from benchmarks.pyg_recipes import Recipe, Work
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.graphs.datasets import load_dataset
from engine.graphs.record import Graph, Part
from engine.graphs.table import Categories, Table, Vectors
from engine.training.device import ALL_THREADS, fix_randomness, within_memory
from engine.training.loop import take_steps
from engine.training.optimisers import choose_optimiser
from engine.training.options import TrainingOptions
from engine.training.predictor import Predictor
from engine.training.run import Settings
from engine.training.settings import choose_settings
from engine.training.splits import rows_in, watched
from engine.training.supervised import WATCHED_TRAINING_GRAPHS
from engine.training.target import Target
from engine.training.task import TASKS
from engine.training.train import train

ROUNDS, LARGE_ROUNDS = 6, 3
CORA_EPOCHS, PYG_EPOCHS, GIN_EPOCHS = 200, 10, 20
NODES = 20
LARGE_NODES, LARGE_EDGES, LARGE_FEATURES, LARGE_WIDTH, LARGE_CLASSES = (
    170_000,
    1_200_000,
    128,
    64,
    40,
)
_RECIPES: tuple[Recipe, ...] = ("example", "best")
_METHOD = f"""\
The three take turns for {ROUNDS} rounds \
({LARGE_ROUNDS} on the large graph) with the same sizes of model, and figures are medians of the \
wall-clock time. On the large graph all use every core. Elsewhere Hopscope uses one thread, while \
PyG alternates between one and all, and gets the better of the two.

- **Epochs.** Hopscope's figure is a whole `train` call with its defaults and no early stop \
({CORA_EPOCHS} epochs on Cora, {GIN_EPOCHS} on Mutagenicity), divided by the epochs, so it \
includes encoding, snapshots and final scores. PyG's is warm epochs alone. Both score the same \
training and validation items after each epoch. The example has dense features and an edge list. \
On Cora, Hopscope and PyG at its best both leave out what cannot reach those items, which changes \
no gradient; Hopscope does so again for each layer, and PyG once, as a two-hop subgraph. \
PyG at its best has fused Adam and CSR features with 32-bit indices, with dropout \
on the non-zeros alone; for GCN a CSR adjacency, normalised once; for GAT self-loops added once; \
and for GIN its scoring batches collated once. Both sides shuffle the training graphs into new \
batches in each epoch.
- **Explanations** are of the same GCN weights, by edges and features, as the mean over {NODES} \
random nodes. Hopscope's is a whole `explain` call with its playback frames, and its integrated \
gradients take 50 steps on each of two paths, where PyG's take one path. The example runs on the \
whole graph, where all nodes cost the same, so it gets one of them. PyG at \
its best has frozen weights, a two-hop subgraph and the whole graph's normalisation worked out \
beforehand.
- **The large graph** is random, with {LARGE_FEATURES} features, width {LARGE_WIDTH} and \
{LARGE_CLASSES} classes. The step is on the whole graph (`sampler none`; by default a graph of \
this size is sampled). Memory is the peak of a fresh process for each, libraries and data \
included; on a GPU, the peak of its tensors."""


@dataclass(frozen=True)
class Row:
    """Each triple is Hopscope's, the example's, and that of PyG at its best."""

    work: str
    seconds: tuple[float, ...]
    targets: tuple[float, float]
    """How many times faster than each of the two. 1 means ahead."""
    peak_bytes: tuple[int, ...] = ()

    def cells(self) -> list[str]:
        ours, *theirs = self.seconds
        peers = (
            # Rounded down, so that a narrow miss never reads as the target itself.
            f"{_duration(one)}: **{math.floor(10 * one / ours) / 10}×** "
            f"({'ahead' if target == 1 else f'{target:g}×'}: {met(one / ours >= target)})"
            for one, target in zip(theirs, self.targets, strict=True)
        )
        return [self.work, _duration(ours), *peers]

    def memory_cells(self) -> list[str]:
        ours, example, best = self.peak_bytes
        share = f"**{ours / example:.0%}** of it (half: {met(2 * ours <= example)})"
        sizes = [gigabytes(size, 2) for size in (ours, example, best)]
        return ["Its peak memory", sizes[0], f"{sizes[1]}: {share}", sizes[2]]


def gcn_epoch(device: str = "cpu") -> Row:
    return Row("Cora GCN epoch, with evaluation", _citation_epoch("gcn", device), (20, 3))


def gat_epoch(device: str = "cpu") -> Row:
    return Row("Cora GAT epoch, with evaluation", _citation_epoch("gat", device), (6, 1))


def gnnexplainer(device: str = "cpu") -> Row:
    return Row("GNNExplainer, 100 steps, on Cora", _explanation("gnnexplainer", device), (40, 5))


def integrated_gradients(device: str = "cpu") -> Row:
    seconds = _explanation("integrated-gradients", device)
    return Row("Integrated gradients, 50 steps, on Cora", seconds, (30, 3))


def gin_epoch(device: str = "cpu") -> Row:
    graph = load_dataset("mutagenicity")
    run = train(graph, _for_epochs(graph, "gin", 1), device)
    trained, held = (rows_in(run.split, part) for part in (Part.TRAIN, Part.VALIDATION))
    scored = np.concatenate([watched(trained, WATCHED_TRAINING_GRAPHS), held])
    ours = partial(train, graph, _for_epochs(graph, "gin", GIN_EPOCHS), device)
    peers = [(pyg_recipes.gin_epoch(run, scored, recipe, device), 1) for recipe in _RECIPES]
    return Row("GIN epoch on Mutagenicity", _in_turn([(ours, GIN_EPOCHS), *peers], device), (2, 1))


def large_gcn_step(device: str = "cpu") -> Row:
    contestants = (None, *_RECIPES)
    # On Linux a spawned process would start with this one's peak.
    fresh = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool:
        peaks = tuple(pool.map(partial(_peak_bytes, device=device), contestants))
    graph = _large_graph()
    steps = [(_large_step(graph, recipe, device), 1) for recipe in contestants]
    work = f"GCN step, {LARGE_NODES:,} nodes and {LARGE_EDGES / 1e6:g} million edges"
    return Row(work, _in_turn(steps, device, LARGE_ROUNDS, [ALL_THREADS]), (5, 1.5), peaks)


ROWS = (gcn_epoch, gat_epoch, gnnexplainer, integrated_gradients, gin_epoch, large_gcn_step)


def section(device: str = "cpu") -> str:
    """In Markdown, with no heading. The targets are for a CPU."""
    lines = []
    for measure in ROWS:
        with within_memory():
            row = measure(device)
        lines += [row.cells(), *([row.memory_cells()] if row.peak_bytes else [])]
        print(*row.cells(), sep=" | ", file=sys.stderr, flush=True)
    header = ("Work", "Hopscope", "PyG's example (target)", "PyG at its best (target)")
    paragraphs = [table(header, lines), _METHOD]
    if device != "cpu":
        card = torch.cuda.get_device_name(device)
        paragraphs.append(f"The card is an {card}; the targets are a CPU's.")
    return "\n\n".join(paragraphs)


def _in_turn(
    contestants: Sequence[tuple[Work, int]],
    device: str,
    rounds: int = ROUNDS,
    thread_counts: Sequence[int] = (1, ALL_THREADS),
) -> tuple[float, ...]:
    """Seconds for one unit, given each work and the units that it does. Ours comes first."""

    def one_round(threads: int) -> list[float]:
        seconds = []
        for work, units in contestants:
            # Hopscope sets its own count again.
            torch.set_num_threads(threads)
            seconds.append(_seconds(work, device) / units)
        return seconds

    one_round(thread_counts[-1])
    ours, *peers = zip(*map(one_round, islice(cycle(thread_counts), rounds)), strict=True)
    step = len(thread_counts)
    fastest = (min(statistics.median(one[first::step]) for first in range(step)) for one in peers)
    return statistics.median(ours), *fastest


def _seconds(work: Work, device: str) -> float:
    started = time.perf_counter()
    work()
    if device != "cpu":
        torch.cuda.synchronize(device)
    return time.perf_counter() - started


def _each(work: Callable[..., object], items: Sequence[object]) -> tuple[Work, int]:
    return lambda: [work(item) for item in items], len(items)


def _for_epochs(graph: Graph, model: str, epochs: int) -> Settings:
    return choose_settings(graph, model, changes={"epochs": epochs, "patience": 0})


def _citation_epoch(model: str, device: str) -> tuple[float, ...]:
    graph = load_dataset("cora")
    assert graph.split is not None
    data = pyg_recipes.node_data(graph, graph.split, device)
    ours = partial(train, graph, _for_epochs(graph, model, CORA_EPOCHS), device)
    epochs = (pyg_recipes.citation_epoch(data, model, recipe) for recipe in _RECIPES)
    peers = [_each(lambda epoch: epoch(), [epoch] * PYG_EPOCHS) for epoch in epochs]
    return _in_turn([(ours, CORA_EPOCHS), *peers], device)


def _explanation(method: str, device: str) -> tuple[float, ...]:
    graph = load_dataset("cora")
    run = train(graph, choose_settings(graph, "gcn"), device)
    predictor, data = Predictor(run, device=device), pyg_recipes.node_data(graph, run.split, device)
    nodes = np.random.default_rng(0).choice(graph.node_count, NODES, replace=False).tolist()
    questions = [Question(Target(graph.node_ids[node]), method) for node in nodes]
    example, best = (pyg_recipes.explainer(run, data, method, recipe) for recipe in _RECIPES)
    ours = _each(partial(explain, predictor), questions)
    return _in_turn([ours, _each(example, nodes[:1]), _each(best, nodes)], device)


def _large_graph() -> Graph:
    rng = np.random.default_rng(0)
    names = tuple(map(str, range(LARGE_FEATURES)))
    # Put together directly: a conversion would take more memory than what is being measured.
    cells = LARGE_NODES * LARGE_FEATURES
    places = np.tile(np.arange(LARGE_FEATURES, dtype=np.int32), LARGE_NODES)
    starts = np.arange(0, cells + 1, LARGE_FEATURES, dtype=np.int32)
    values = sparse.csr_array((rng.standard_normal(cells, np.float32), places, starts))
    codes = rng.integers(LARGE_CLASSES, size=LARGE_NODES)
    columns = (Vectors("x", values, names), Categories("y", codes, names[:LARGE_CLASSES]))
    pairs = rng.integers(LARGE_NODES, size=(LARGE_EDGES, 2))
    pairs[:, 1] = (pairs[:, 1] + (pairs[:, 0] == pairs[:, 1])) % LARGE_NODES
    ids, nodes = [str(row) for row in range(LARGE_NODES)], Table(columns, ("x",), "y")
    split = rng.choice([Part.TRAIN, Part.VALIDATION, Part.TEST], LARGE_NODES, p=[0.6, 0.2, 0.2])
    return replace(Graph.build("large", ids, pairs, node_table=nodes), split=split)


def _large_step(graph: Graph, recipe: Recipe | None, device: str) -> Work:
    """PyG's by a recipe, or else the step that `train` takes."""
    settings = choose_settings(graph, "gcn", changes={"sampler": "none", "width": LARGE_WIDTH})
    fix_randomness(settings.seed, graph)
    if recipe is not None:
        assert graph.split is not None
        data = pyg_recipes.node_data(graph, graph.split, device)
        return pyg_recipes.large_step(data, LARGE_WIDTH, float(settings.options["dropout"]), recipe)
    task = TASKS[settings.task]
    experiment = task.prepare(graph, settings, torch.device(device))
    network = task.build_network(graph, settings, experiment.encoding, LARGE_CLASSES).to(device)
    optimiser = choose_optimiser(network, TrainingOptions.picked_from(settings.options))
    return partial(take_steps, network, experiment, optimiser)


def _peak_bytes(recipe: Recipe | None, device: str) -> int:
    with within_memory():
        step = _large_step(_large_graph(), recipe, device)
        step()
        step()
    if device != "cpu":
        return torch.cuda.max_memory_allocated(device)
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"
