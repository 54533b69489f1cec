"""The `train` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli import arguments
from engine.cli.output import print_json, print_notes, print_table, progress_bar
from engine.errors import UserError
from engine.models.presets import NAMED_PRESETS, NamedPreset

if TYPE_CHECKING:
    from engine.training.run import Run


def train(
    context: typer.Context,
    data: arguments.Data,
    nodes: arguments.Nodes = None,
    label: arguments.Label = None,
    directed: arguments.Directed = None,
    model: Annotated[str | None, typer.Option(help="By default gcn; see `hopscope list`.")] = None,
    preset: Annotated[str | None, typer.Option(help="A model with tuned options.")] = None,
    task: arguments.TaskName = None,
    seed: arguments.Seed = 0,
    epochs: arguments.Epochs = None,
    device: arguments.Device = "auto",
    out: Annotated[Path | None, typer.Option(metavar="RUN", help="Save the run here.")] = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Train a model. Its options are flags too, as in --depth 3: see `hopscope options MODEL`."""
    from engine.training.settings import choose_settings
    from engine.training.train import train_with_baselines
    from engine.workspace import archive
    from engine.workspace.showing import placed

    words, flags = arguments.split_flags([data, *context.args])
    graph = arguments.load_data(
        arguments.one_word(words, "data set or file"), nodes, label, directed
    )
    changes = arguments.option_changes(epochs, flags)
    if preset is not None:
        tuned = _named_preset(preset, model)
        model, changes = tuned.model, {**tuned.changes, **changes}
    settings = choose_settings(graph, model or "gcn", task, seed, changes)
    if out is not None:
        graph = placed(graph)
    with progress_bar("Training") as advance:
        run = train_with_baselines(
            graph, settings, device, lambda now: advance(len(now.history) / now.epochs)
        )
    if out is not None:
        archive.save(run, out)
    if as_json:
        _print_json(run)
    else:
        _print_tables(run)
        print_notes([f"Saved as {out}." if out else "Add --out RUN to keep the trained model."])


def _named_preset(name: str, model: str | None) -> NamedPreset:
    if name not in NAMED_PRESETS:
        raise UserError(f"There is no preset '{name}'. Choose one of: {', '.join(NAMED_PRESETS)}.")
    preset = NAMED_PRESETS[name]
    if model not in (None, preset.model):
        raise UserError(f"The preset {name} is for {preset.model}. Leave --model out.")
    return preset


def _print_json(run: Run) -> None:
    print_json(
        {
            "model": run.settings.model,
            "task": run.settings.task,
            "seed": run.settings.seed,
            "options": run.settings.options,
            "train": run.train,
            "validation": run.validation,
            "test": run.test,
            "baselines": [{"name": one.name, "test": one.test} for one in run.baselines],
            "epochs": len(run.history),
            "best_epoch": run.best_epoch,
            "device": run.device,
            "seconds": run.seconds,
            "notes": [*run.graph.notes, *run.notes],
        }
    )


def _print_tables(run: Run) -> None:
    parts = {"training": run.train, "validation": run.validation, "test": run.test}
    parts |= {f"test, {baseline.name}": baseline.test for baseline in run.baselines}
    metrics = list(run.test or run.train)
    print_table(
        f"{run.settings.model} on {run.graph.name}: kept epoch {run.best_epoch} of "
        f"{len(run.history)}, {run.seconds:.1f} s on {run.device}",
        ("", *metrics),
        ([name, *(scores.get(one) for one in metrics)] for name, scores in parts.items() if scores),
    )
    print_notes([*run.graph.notes, *run.notes])
