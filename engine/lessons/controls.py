"""The names that may follow `show.` in a lesson, on each page and in each experiment."""

from collections.abc import Sequence
from typing import get_args
from urllib.parse import parse_qsl

from engine.errors import UserError
from engine.explain.result import Scored
from engine.generate.declaration import GENERATORS

PAGE_CONTROLS: dict[str, tuple[str, ...]] = {
    "graph": (),
    "train": ("tab",),
    "compare": ("seeds", "first", "second"),
    "messages": ("view", "layers", "copy", "channel", "sampler", "seeds", "fan-out", "draw"),
    "attention": ("view", "layer", "head"),
    "spectrum": (
        *("view", "kind", "part", "count", "vector", "matrix", "cut", "clusters", "signal"),
        *("entry", "frequencies", "filter", "time", "theta0", "theta1", "theta2", "theta3"),
        *("shape", "frequency", "degree", "layer", "power"),
    ),
    "embeddings": ("view", "layer", "method", "dimensions", "study"),
    "explain": ("view", "trial", "curve", "survey", *(f"part/{one}" for one in get_args(Scored))),
    "generate": (
        *("view", "data", "model", "steps", "seed", "device", "page", "sample", "from", "to"),
        *(
            f"{generator.name}.{option}"
            for generator in GENERATORS
            for option in generator.options.specs()
            if option != "steps"
        ),
    ),
}
EXPERIMENT_CONTROLS: dict[str, tuple[str, ...]] = {
    "convolution": ("kernel", "slots"),
    "order": ("reader", "shuffle"),
    "aggregators": (),
    "colours": ("start",),
}


def check_controls(query: str, places: Sequence[str]) -> None:
    """Refuses a `show.` name that none of these pages or experiments has."""
    controls = PAGE_CONTROLS | EXPERIMENT_CONTROLS
    offered = dict.fromkeys(f"show.{name}" for place in places for name in controls[place])
    for name, _ in parse_qsl(query):
        if name.startswith("show.") and name not in offered:
            raise UserError(
                f"There is no control '{name[:40]}' in {' or '.join(dict.fromkeys(places))}. "
                + (f"Choose one of: {', '.join(offered)}." if offered else "Take it out.")
            )
