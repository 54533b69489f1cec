"""The `explain` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli import arguments
from engine.cli.output import print_json, print_notes, print_table, progress_bar
from engine.errors import UserError

if TYPE_CHECKING:
    from engine.explain.checks.evidence import Assessment
    from engine.figures.explanations.scenes import Picture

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
    check: Annotated[bool, typer.Option("--check", help="Test it, and give a verdict.")] = False,
    data: arguments.OtherData = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Save every score.")] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save an HTML report.")
    ] = None,
    seed: arguments.Seed = 0,
    device: arguments.Device = "cpu",
    as_json: arguments.AsJson = False,
) -> None:
    """Explain predictions. A method's options are flags too: see `hopscope options METHOD`."""
    from engine.explain.checks.verdict import assess
    from engine.explain.declaration import EXPLAINERS
    from engine.explain.explain import explain as explain_one
    from engine.explain.result import Question
    from engine.figures.explanations.report import Provenance, html_report
    from engine.figures.explanations.scenes import Picture
    from engine.figures.explanations.tables import export_frame
    from engine.graphs.writers.spreadsheet import csv_bytes
    from engine.training.predictor import Predictor, transfer
    from engine.training.target import Target
    from engine.workspace.archive import fingerprint, load_run

    words, flags = arguments.split_flags([run_file, *context.args])
    run_file = arguments.one_word(words, "run file")
    run = load_run(Path(run_file))
    predictor = (
        transfer(run, arguments.load_data(data), device) if data else Predictor(run, device=device)
    )
    of_class = not (EXPLAINERS[method].scored or ids or links or member)
    answers = []
    for target in [Target()] if of_class else arguments.targets_of(run, ids, links, member):
        question = Question(target, method, seed, class_name, versus, tuple(flags.items()))
        with progress_bar("Explaining") as advance:
            explanation = explain_one(predictor, question, advance)
        with progress_bar("Checking") as advance:
            assessment = assess(predictor, explanation, advance) if check else None
        picture = Picture(target.holder(predictor.graph), run.objective, explanation)
        answers.append((picture, assessment))
    if csv:
        _save(csv, csv_bytes(export_frame([picture for picture, _ in answers])))
    if report:
        other_graph = ("--data", data) if data else ()
        provenance = Provenance(fingerprint(predictor.graph), Path(run_file).name, other_graph)
        _save(report, html_report(run, answers, provenance))
    if as_json:
        print_json({"explanations": [_entry(*answer) for answer in answers]})
    else:
        for answer in answers:
            _print_answer(*answer)


def _save(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise UserError(f"'{path}' cannot be written: {error.strerror}.") from error


def _entry(picture: Picture, assessment: Assessment | None) -> dict[str, Any]:
    from engine.figures.explanations.documents import assessment_document, explanation_document

    return explanation_document(picture) | assessment_document(assessment)


def _print_answer(picture: Picture, assessment: Assessment | None) -> None:
    from engine.figures.explanations.names import edge_name
    from engine.figures.explanations.tables import parts_with_scores, score_frame, walk_frame
    from engine.figures.explanations.wording import method_notes, repeat_lines, trial_lines

    explanation, objective = picture.explanation, picture.objective
    print_notes([f"{picture.headline}.", ""])
    frames = {
        f"Strongest {part}, by their scores for {explanation.quantity}": score_frame(
            picture, part, _ROWS_SHOWN, assessment
        )
        for part in parts_with_scores(explanation)
    }
    if explanation.walks:
        frames["Strongest walks"] = walk_frame(picture)
    for title, frame in frames.items():
        print_table(title, list(frame.columns), frame.astype(object).to_numpy().tolist())
    if (grown := explanation.grown) is not None:
        edges = ([edge_name(grown, row)] for row in range(grown.edge_count))
        print_table("The graph that was grown", ["Edge"], edges)
    print_notes(method_notes(explanation, objective))
    if assessment is None:
        return
    print_notes(["", f"Verdict: {assessment.verdict}. {assessment.sentence}"])
    print_notes([assessment.caveat or ""])
    for trial in assessment.trials:
        repeats = repeat_lines(assessment) if trial.part == assessment.part else ()
        print_table(
            f"Test of the {trial.part}", ("", ""), [*trial_lines(trial, objective), *repeats]
        )
