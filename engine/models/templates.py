"""Stops PyG from leaving a file in the temporary folder for each kind of layer in each process."""

import linecache
from pathlib import Path
from types import ModuleType
from typing import Any

from torch_geometric import template
from torch_geometric.nn.conv import message_passing


def remove_generated_files() -> None:
    """From now on. PyG writes each `propagate` method to a file, and never deletes it."""
    message_passing.module_from_template = _imported_then_removed


def _imported_then_removed(*arguments: Any, **named: Any) -> ModuleType:
    module = template.module_from_template(*arguments, **named)
    path = Path(module.__file__)
    if path.exists():
        # TorchScript and tracebacks read the source here. An entry with no time is never dropped.
        lines = linecache.getlines(str(path))
        linecache.cache[str(path)] = (len(lines), None, lines, str(path))
        path.unlink()
    return module
