"""The `compare` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli import arguments
from engine.cli.batches import ClusterAddress, executor_at, finish
from engine.cli.output import print_json, print_table
from engine.errors import UserError

if TYPE_CHECKING:
    from engine.training.compare import Result, Sweep


def compare(
    context: typer.Context,
    data: arguments.Data,
    models: Annotated[
        list[str], typer.Option("--model", help="One or more, as in --model gcn gat.")
    ],
    nodes: arguments.Nodes = None,
    label: arguments.Label = None,
    directed: arguments.Directed = None,
    task: arguments.TaskName = None,
    seeds: Annotated[int, typer.Option(min=1, help="Trains with seeds 0, 1, 2 and so on.")] = 5,
    epochs: arguments.Epochs = None,
    sweep: Annotated[
        str | None, typer.Option(metavar="OPTION=A,B,C", help="As in depth=2,4,8.")
    ] = None,
    device: arguments.Device = "auto",
    cluster: ClusterAddress = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Train several models over several seeds on one split, beside the features-only baseline."""
    from engine.training.compare import BASELINE_MODEL, plan
    from engine.workspace.comparison import Comparison

    words, flags = arguments.split_flags([data, *context.args])
    names = [name.lower() for word in (*models, *words[1:]) for name in word.split(",")]
    graph = arguments.load_data(
        arguments.one_word(words[:1], "data set or file"), nodes, label, directed
    )
    changes = arguments.option_changes(epochs, flags)
    trials = plan(graph, names, seeds, task, changes, _parse_sweep(sweep) if sweep else None)
    with executor_at(cluster) as executor:
        comparison = Comparison(executor, graph, trials, device=device)
        finish(comparison.batch, "Training")
    results = comparison.results
    if as_json:
        baseline = next(result for result in results if result.model == BASELINE_MODEL)
        asked_for = [_entry(result) for result in results if result.model in names]
        print_json(
            {"metric": results[0].metric, "results": asked_for, "baseline": _entry(baseline)}
        )
    else:
        rows = ((one.name, one.mean, one.std, one.validation_mean, one.seconds) for one in results)
        title = f"Test {results[0].metric} on {graph.name}, over {seeds} seeds"
        print_table(title, ("model", "mean", "std", "validation", "seconds"), rows)


def _parse_sweep(text: str) -> Sweep:
    from engine.training.compare import Sweep

    option, _, values = text.partition("=")
    if not values:
        raise UserError(
            f"Write --sweep as an option and its values, as in depth=2,4,8, not '{text}'."
        )
    return Sweep(option.replace("-", "_"), tuple(values.split(",")))


def _entry(result: Result) -> dict[str, Any]:
    return {
        "model": result.model,
        "value": result.swept,
        "mean": result.mean,
        "std": result.std,
        "scores": result.scores,
        "validation_mean": result.validation_mean,
    }
