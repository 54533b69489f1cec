"""The `predict` command."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli import arguments
from engine.cli.output import print_json, print_table
from engine.errors import UserError

if TYPE_CHECKING:
    from engine.graphs.arrays import Floats
    from engine.graphs.record import Graph
    from engine.training.run import Objective

RemovedEdges = Annotated[
    list[str] | None,
    typer.Option("--remove-edge", metavar="U V", help="What if it were gone?"),
]


def predict(
    run_file: arguments.RunFile,
    ids: arguments.Targets = None,
    links: arguments.Links = None,
    member: arguments.Member = None,
    removed: RemovedEdges = None,
    data: arguments.OtherData = None,
    nodes: arguments.Nodes = None,
    device: arguments.Device = "cpu",
    as_json: arguments.AsJson = False,
) -> None:
    """Predict with a saved run, on its own graph or another, with or without some edges."""
    from engine.figures.predictions import say_prediction
    from engine.training.predictor import Predictor, transfer
    from engine.workspace.archive import load_run

    run = load_run(Path(run_file))
    targets = arguments.targets_of(run, ids, links, member)
    if data is not None:
        whole = transfer(run, arguments.load_data(data, nodes), device)
    elif nodes is not None:
        raise UserError("--nodes goes with --data, which names the file of edges.")
    else:
        whole = Predictor(run, device=device)

    @cache
    def predictor_for(graph_id: str | None) -> Predictor:
        if not removed:
            return whole
        holder = whole.graph if graph_id is None else whole.graph.member(graph_id)
        return Predictor(run, _without(holder, arguments.pairs(removed)), device)

    predictions = [(str(target), predictor_for(target.graph).predict(target)) for target in targets]
    if as_json:
        print_json({"predictions": [_entry(run.objective, *one) for one in predictions]})
    else:
        rows = ((target, say_prediction(run.objective, values)) for target, values in predictions)
        print_table(f"Predictions of {run.settings.model}", ("target", "prediction"), rows)


def _without(graph: Graph, pairs: Sequence[tuple[str, str]]) -> Graph:
    from engine.graphs.edits import DeleteEdges

    edge_ids: list[int] = []
    for source, target in pairs:
        rows = graph.edge_rows(source, target)
        if len(rows) == 0:
            raise UserError(f"There is no edge from '{source}' to '{target}' to remove.")
        edge_ids += graph.edge_ids[rows].tolist()
    return DeleteEdges(tuple(set(edge_ids))).apply(graph)


def _entry(objective: Objective, target: str, values: Floats) -> dict[str, Any]:
    if objective.kind == "regression":
        return {"target": target, "label": objective.names[0], "value": values[0]}
    probabilities = dict(zip(objective.names, values.tolist(), strict=True))
    entry = {
        "target": target,
        "label": objective.names[values.argmax()],
        "probabilities": probabilities,
    }
    if objective.kind == "multi-label":
        entry["labels"] = [name for name, probability in probabilities.items() if probability > 0.5]
    return entry
