"""Arguments that several commands share, and what they stand for."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from engine.errors import UserError
from engine.options import LARGEST_SEED

if TYPE_CHECKING:
    from engine.graphs.record import Graph
    from engine.training.run import Run
    from engine.training.target import Target

TAKES_OPTION_FLAGS = {"allow_extra_args": True, "ignore_unknown_options": True}
_PAIR_FLAGS = ("--link", "--remove-edge")
_PAIR_JOINER = "\0"

Data = Annotated[str, typer.Argument(metavar="DATA", help="A data set's name, or a graph file.")]
OtherData = Annotated[str | None, typer.Option(help="Apply the model to this other graph.")]
RunFile = Annotated[str, typer.Argument(metavar="RUN", help="A file that `train --out` saved.")]
Nodes = Annotated[Path | None, typer.Option(metavar="FILE", help="A table of nodes.")]
Label = Annotated[str | None, typer.Option(metavar="COLUMN", help="The column to predict.")]
Directed = Annotated[
    bool | None, typer.Option("--directed/--undirected", help="Where the file does not say.")
]
TaskName = Annotated[
    str | None, typer.Option("--task", help="By default it follows from the data.")
]
Seed = Annotated[int, typer.Option(min=0, max=LARGEST_SEED, help="Fixes the result.")]
Epochs = Annotated[int | None, typer.Option(help="Train exactly this long.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Targets = Annotated[
    list[str] | None,
    typer.Option("--target", metavar="ID", help="A node, or a graph of a collection. Repeats."),
]
Links = Annotated[
    list[str] | None,
    typer.Option("--link", metavar="U V", help="An edge or a candidate link."),
]
Member = Annotated[
    str | None, typer.Option("--graph", metavar="ID", help="The graph that holds the nodes named.")
]


class TakesPairs(TyperCommand):
    """Typer has no repeatable option of two values, so the two reach it joined; see `pairs`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        joined, remaining = [], iter(args)
        for word in remaining:
            joined.append(word)
            if word in _PAIR_FLAGS:
                joined.append(_PAIR_JOINER.join(islice(remaining, 2)))
        return super().parse_args(ctx, joined)


def pairs(joined: Sequence[str] | None) -> list[tuple[str, str]]:
    parts = [pair.partition(_PAIR_JOINER) for pair in joined or ()]
    if not all(joiner for _, joiner, _ in parts):
        raise UserError(f"{' and '.join(_PAIR_FLAGS)} each take two node ids, as in --link 3 7.")
    return [(source, target) for source, _, target in parts]


def load_data(
    data: str, nodes: Path | None = None, label: str | None = None, directed: bool | None = None
) -> Graph:
    from engine.graphs.datasets import DATASETS, load_dataset
    from engine.graphs.edits import SetDirected
    from engine.graphs.readers import Choices, Upload, read_graph
    from engine.graphs.record import Graph
    from engine.graphs.roles import with_graph_label
    from engine.workspace import archive

    path = Path(data)
    if path.suffix.lower() == archive.SUFFIX:
        work = archive.load(path)
        graph = work if isinstance(work, Graph) else work.graph
    elif path.is_file():
        choices = Choices(label=label, directed=directed)
        table = None if nodes is None else Upload.from_path(nodes)
        return read_graph(Upload.from_path(path), table, choices).graph
    elif data in DATASETS:
        graph = load_dataset(data)
    else:
        known = ", ".join(dataset.name for dataset in DATASETS)
        raise UserError(f"'{data}' is neither a file nor a data set. The data sets are: {known}.")
    if nodes is not None:
        raise UserError(f"'{data}' brings its own nodes, so leave --nodes out.")
    if directed is not None and directed != graph.directed:
        graph = SetDirected(directed).apply(graph)
    return graph if label is None else with_graph_label(graph, label)


def split_flags(words: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Separates plain words from the flags that stand for a model's or a method's options."""
    plain, flags = [], {}
    remaining = list(words)
    while remaining:
        word = remaining.pop(0)
        if not word.startswith("--"):
            plain.append(word)
            continue
        name, has_value, value = word[2:].partition("=")
        if not has_value:
            stands_alone = not remaining or remaining[0].startswith("--")
            value = "true" if stands_alone else remaining.pop(0)
        flags[name.replace("-", "_")] = value
    return plain, flags


def option_changes(epochs: int | None, flags: dict[str, str]) -> dict[str, Any]:
    """`--epochs` also turns early stopping off."""
    return ({} if epochs is None else {"epochs": epochs, "patience": 0}) | flags


def one_word(words: Sequence[str], what: str) -> str:
    if len(words) != 1:
        given = f", not {len(words)}: {' '.join(words)}" if words else ""
        raise UserError(f"Name one {what}{given}.")
    return words[0]


def targets_of(
    run: Run, ids: Sequence[str] | None, links: Sequence[str] | None, member: str | None
) -> list[Target]:
    from engine.training.target import Target

    if run.settings.task == "graph":
        targets = [Target(graph=graph_id) for graph_id in ids or ([member] if member else [])]
    else:
        targets = [Target(node=node_id, graph=member) for node_id in ids or ()]
    targets += [Target(link=link, graph=member) for link in pairs(links)]
    if not targets:
        flag = "--link U V" if run.settings.task in ("edge", "link") else "--target ID"
        raise UserError(f"Say which prediction you mean, with {flag}.")
    return targets
