"""The `trace` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli import arguments
from engine.cli.output import print_json, print_notes, print_table
from engine.errors import UserError

if TYPE_CHECKING:
    from engine.graphs.arrays import Floats
    from engine.tracing.trace import LayerTrace

_NUMBERS_SHOWN = 6


def trace(
    run_file: arguments.RunFile,
    node: Annotated[str, typer.Option("--target", metavar="ID", help="The node to trace.")],
    member: arguments.Member = None,
    device: arguments.Device = "cpu",
    as_json: arguments.AsJson = False,
) -> None:
    """Show the messages that one node receives in each layer, and what it makes of them."""
    from engine.tracing.trace import trace_node
    from engine.training.predictor import Predictor
    from engine.training.target import Target
    from engine.workspace.archive import load_run

    run = load_run(Path(run_file))
    if member is None and run.graph.graph_count > 1:
        raise UserError(
            "This run is on a collection. Say which graph holds the node, with --graph ID."
        )
    found = trace_node(Predictor(run, device=device), Target(node, graph=member))
    if as_json:
        layers = [_entry(layer) for layer in found.layers]
        print_json({"target": node, "layers": layers, "notes": found.notes})
        return
    for layer in found.layers:
        rows = [
            (f"from {one.source}", _brief(one.coefficients), _brief(one.value))
            for one in layer.messages
        ]
        if layer.aggregation:
            rows.append((f"aggregate ({layer.aggregation})", "", _brief(layer.aggregate)))
        rows.append(("output", "", _brief(layer.output)))
        print_table(f"{layer.title} at node {node}", ("", "coefficients", "value"), rows)
    print_notes(found.notes)


def _entry(layer: LayerTrace) -> dict[str, Any]:
    return {
        "title": layer.title,
        "aggregation": layer.aggregation,
        "messages": [
            {"source": one.source, "coefficients": one.coefficients, "value": one.value}
            for one in layer.messages
        ],
        "aggregate": layer.aggregate,
        "result": layer.result,
        "output": layer.output,
    }


def _brief(vector: Floats) -> str:
    more = len(vector) - _NUMBERS_SHOWN
    shown = " ".join(f"{number:.3f}" for number in vector[:_NUMBERS_SHOWN])
    return f"{shown} … {more} more" if more > 0 else shown
