"""Printing: one JSON object or readable tables on standard output, progress on standard error."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

_PLAIN: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}


def print_json(document: dict[str, Any]) -> None:
    # NumPy's arrays and numbers both have tolist.
    print(json.dumps(document, default=lambda value: value.tolist(), allow_nan=False))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_header=any(header), pad_edge=False)
    for name in header:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(_printable(cell) for cell in row))
    console = Console(**_PLAIN)
    console.print(_printable(title), style="bold")
    console.print(table)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        Console(**_PLAIN).print(_printable(note), soft_wrap=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share done. The bar shows on a terminal only."""
    console = Console(stderr=True, **_PLAIN)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task(label, total=1)
        yield lambda share: progress.update(task, completed=share)


def _printable(cell: object) -> str:
    """Control characters in a user's names would otherwise steer the terminal."""
    if cell is None:
        return ""
    text = f"{cell:.4g}" if isinstance(cell, float) else str(cell)
    return "".join(character if character.isprintable() else " " for character in text)
