"""Chooses where to compute, and fixes everything that a seed needs fixed."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from engine.errors import UserError
from engine.graphs.record import Graph

_THREADED_FROM_NODES = 50_000
ALL_THREADS = torch.get_num_threads()
_REUSED_BYTES = 30 * 1024**2


def available_devices() -> list[str]:
    """The best first."""
    return ["cuda", "cpu"] if torch.cuda.is_available() else ["cpu"]


def choose_device(name: str = "auto") -> torch.device:
    name = name.strip().lower()
    if name == "auto":
        return torch.device(available_devices()[0])
    cards = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    known = [*available_devices(), *cards]
    if name not in known:
        raise UserError(f"There is no device '{name}' here. Choose auto, {', '.join(known)}.")
    return torch.device(name)


@contextmanager
def within_memory() -> Iterator[None]:
    """For a job's tensor work: reuses the host's memory, and says so if a GPU's runs out."""
    # glibc hands freed memory back, and then faults every page in again on the next step, which
    # takes half of a small step's time. Once it has seen a block this large freed, it keeps such.
    torch.empty(_REUSED_BYTES, dtype=torch.uint8)
    try:
        yield
    except torch.OutOfMemoryError as error:
        # The traceback's frames would hold on to the tensors that filled the card.
        traceback.clear_frames(error.__traceback__)
        torch.cuda.empty_cache()
        raise UserError(
            "The GPU ran out of memory. Choose a smaller width or batch, sample the graph, "
            "or choose the device cpu."
        ) from None


def fix_randomness(seed: int, graph: Graph) -> None:
    """Seed the process. The thread count changes rounding, so the graph alone decides it."""
    # `torch.manual_seed` also formats a traceback for each kind of card that has not started.
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_available():
        torch.cuda.manual_seed_all(seed)
    is_large = graph.members is None and graph.node_count >= _THREADED_FROM_NODES
    torch.set_num_threads(ALL_THREADS if is_large else 1)
