"""The `explain` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli import arguments
from engine.cli.output import print_json, print_notes, print_table, progress_bar

if TYPE_CHECKING:
    from engine.explain.result import Explanation

_ROWS_SHOWN = 10


def explain(
    context: typer.Context,
    run_file: arguments.RunFile,
    ids: arguments.Targets = None,
    links: arguments.Links = None,
    member: arguments.Member = None,
    method: Annotated[str, typer.Option(help="See `hopscope list`.")] = "integrated-gradients",
    class_name: Annotated[
        str | None, typer.Option("--class", help="By default the predicted.")
    ] = None,
    versus: Annotated[str | None, typer.Option(help="Ask why not this class.")] = None,
    seed: arguments.Seed = 0,
    device: arguments.Device = "cpu",
    as_json: arguments.AsJson = False,
) -> None:
    """Explain predictions. A method's options are flags too: see `hopscope options METHOD`."""
    from engine.explain.explain import explain as explain_one
    from engine.explain.result import Question
    from engine.training.predictor import Predictor
    from engine.workspace.archive import load_run

    words, flags = arguments.split_flags([run_file, *context.args])
    run = load_run(Path(arguments.one_word(words, "run file")))
    predictor = Predictor(run, device=device)
    explanations = []
    for target in arguments.targets_of(run, ids, links, member):
        question = Question(target, method, seed, class_name, versus, tuple(flags.items()))
        with progress_bar("Explaining") as advance:
            explanations.append(explain_one(predictor, question, advance))
    if as_json:
        print_json({"explanations": [_entry(explanation) for explanation in explanations]})
    else:
        for explanation in explanations:
            _print_tables(explanation)


def _entry(explanation: Explanation) -> dict[str, Any]:
    from engine.explain.explain import strongest_first

    ends, edge_scores = explanation.edge_ends, explanation.edge_scores
    return {
        "target": str(explanation.question.target),
        "class": explanation.class_name,
        "quantity": explanation.quantity,
        "edges": [
            {"source": ends[row][0], "target": ends[row][1], "score": float(edge_scores[row])}
            for row in strongest_first(edge_scores)
        ],
        "nodes": [
            {"id": explanation.node_ids[row], "score": float(explanation.node_scores[row])}
            for row in strongest_first(explanation.node_scores)
        ],
        "features": [
            {
                "name": explanation.feature_names[row],
                "score": float(explanation.feature_scores[row]),
            }
            for row in strongest_first(explanation.feature_scores)
        ],
        "verdict": None,
        "notes": explanation.notes,
    }


def _print_tables(explanation: Explanation) -> None:
    entry = _entry(explanation)
    print_notes([f"Target {entry['target']}: scores for {explanation.quantity}.", ""])
    for part in ("edges", "nodes", "features"):
        if rows := entry[part][:_ROWS_SHOWN]:
            title = f"Strongest {len(rows)} of {len(entry[part])} {part}"
            print_table(title, list(rows[0]), (list(row.values()) for row in rows))
    print_notes(explanation.notes)
