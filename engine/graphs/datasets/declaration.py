"""What a data set declares."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from engine.graphs.datasets.files import DataFiles
from engine.graphs.record import Graph, Source
from engine.options import Options


@dataclass(frozen=True)
class Dataset:
    name: str
    title: str
    summary: str
    source: Source
    load: Callable[[Any], Graph]
    """Given the folder that holds `files`, or, for a data set with none, its options."""
    files: DataFiles | None = None
    options: Options = field(default_factory=Options)

    @property
    def downloads(self) -> bool:
        """Whether its files come from the internet, unless they are already here."""
        return self.files is not None
