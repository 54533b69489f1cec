"""The `generate` command."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import asdict, astuple
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.cli import arguments
from engine.cli.output import print_json, print_notes, print_table, progress_bar
from engine.errors import UserError

if TYPE_CHECKING:
    from engine.generate.result import TrainedGenerator


def generate(
    context: typer.Context,
    data: arguments.Data,
    model: Annotated[str, typer.Option(help="graphrnn or graphvae.")] = "graphrnn",
    seed: arguments.Seed = 0,
    device: arguments.Device = "auto",
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the samples: .json, .hopscope, or .smi."),
    ] = None,
    as_json: arguments.AsJson = False,
) -> None:
    """Train a generator on a collection, and score its samples. Options are flags: --steps 300."""
    from engine.generate.result import Recipe
    from engine.generate.train import train_generator
    from engine.workspace.files import replacing
    from engine.workspace.samples import sample_file, sample_formats

    words, flags = arguments.split_flags([data, *context.args])
    recipe = Recipe.of(model, seed, flags)
    collection = arguments.load_data(arguments.one_word(words, "data set or file"))
    formats = sample_formats(collection.molecular)
    if out is not None and out.suffix.lower() not in formats:
        raise UserError(
            f"These samples cannot be written as '{out.name}'. Use {', '.join(formats)}."
        )
    # The file is opened first, so that a bad path costs no training.
    with replacing(out) if out else nullcontext() as file, progress_bar("Training") as advance:
        trained = train_generator(collection, recipe, device, lambda now: advance(now.share))
        if out and file:
            file.write(sample_file(trained, out.suffix.lower()))
    if as_json:
        _print_json(trained)
    else:
        _print_tables(trained)
        print_notes([f"Saved as {out}." if out else "Add --out FILE to keep the samples."])


def _print_json(trained: TrainedGenerator) -> None:
    examples = trained.examples
    print_json(
        {
            "model": trained.recipe.generator,
            "seed": trained.recipe.seed,
            "options": trained.recipe.options,
            "mmd": asdict(trained.scores),
            "verdict": trained.scores.verdict,
            **(asdict(trained.chemistry) if trained.chemistry else {}),
            "graphs": {
                "train": len(examples.train),
                "validation": len(examples.validation),
                "test": len(examples.test),
                "generated": len(trained.samples),
            },
            "best_step": trained.best_step,
            "device": trained.device,
            "seconds": trained.seconds,
            "notes": examples.notes,
        }
    )


def _print_tables(trained: TrainedGenerator) -> None:
    examples, scores = trained.examples, trained.scores
    print_table(
        f"{trained.recipe.generator} on {examples.name}, {trained.seconds:.1f} s on "
        f"{trained.device}: MMD against {len(examples.test)} held-out graphs (lower is better)",
        ("", "degree", "clustering"),
        [
            (f"{len(trained.samples)} samples", *astuple(scores.generated)),
            ("Erdős–Rényi baseline", *astuple(scores.random_baseline)),
            ("training set (the floor)", *astuple(scores.training_set)),
        ],
    )
    if trained.chemistry:
        shares = asdict(trained.chemistry).items()
        rows = [
            (name.replace("_", " "), "–" if one is None else f"{one:.1%}") for name, one in shares
        ]
        print_table("As molecules", ("", ""), rows)
    print_notes([scores.verdict, *examples.notes])
