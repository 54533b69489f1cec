"""The `leaderboard` command."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import arguments
from engine.cli.batches import ClusterAddress, executor_at, finish
from engine.cli.output import print_json, print_notes, print_table
from engine.errors import UserError


def leaderboard(
    run_file: arguments.RunFile,
    methods: Annotated[
        list[str] | None, typer.Option("--method", help="Repeats. By default all quick ones.")
    ] = None,
    targets: Annotated[int, typer.Option(min=1, help="How many predictions to explain.")] = 20,
    cluster: ClusterAddress = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Rank explainers on a saved run by fidelity, time and, where a motif was planted, AUC."""
    from engine.explain.declaration import EXPLAINERS
    from engine.explain.survey import leaderboard as survey
    from engine.figures.explanations.survey import leaderboard_frame
    from engine.training.predictor import Predictor
    from engine.workspace import inquiry
    from engine.workspace.archive import load_run

    run = load_run(Path(run_file))
    predictor = Predictor(run)
    wanted = (survey.ALWAYS_RANKED, *(methods or survey.quick_methods(predictor)))
    explainers = [EXPLAINERS[name] for name in dict.fromkeys(name.lower() for name in wanted)]
    for explainer in explainers:
        if not explainer.scored:
            raise UserError(f"{explainer.title} explains a class, so it cannot be ranked.")
        if reason := explainer.refusal(predictor):
            raise UserError(reason)
    portions = inquiry.portions(survey.leaderboard_targets(predictor, targets))
    calls = [(explainer.name, portion) for explainer in explainers for portion in portions]
    with executor_at(cluster) as executor:
        batch = inquiry.survey(executor, run, run.graph, survey.attempts, calls)
        finish(batch, "Explaining")
    rows = survey.standings([attempt for portion in batch.results for attempt in portion or ()])
    if as_json:
        # NaN alone differs from itself, and JSON has no word for it.
        entries = [
            {name: value if value == value else None for name, value in vars(row).items()}
            for row in rows
        ]
        print_json({"leaderboard": entries})
    else:
        frame = leaderboard_frame(rows)
        print_table("Explainers, the best first", list(frame.columns), frame.to_numpy().tolist())
        print_notes(f"{row.method}: {row.failure}" for row in rows if row.failure)
