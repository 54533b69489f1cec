"""Chooses where to compute, and fixes everything that a seed needs fixed."""

import torch

from engine.errors import UserError
from engine.graphs.record import Graph

_THREADED_FROM_NODES = 50_000
_ALL_THREADS = torch.get_num_threads()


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


def fix_randomness(seed: int, graph: Graph) -> None:
    """Seed the process. The thread count changes rounding, so the graph alone decides it."""
    torch.manual_seed(seed)
    is_large = graph.members is None and graph.node_count >= _THREADED_FROM_NODES
    torch.set_num_threads(_ALL_THREADS if is_large else 1)
