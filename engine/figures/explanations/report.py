"""One HTML file with explanations, their evidence, and all that it takes to get them again."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from engine.explain.checks.evidence import Assessment
from engine.explain.declaration import EXPLAINERS
from engine.explain.result import Question
from engine.figures.charts import ACCENT
from engine.figures.explanations import drawings, tables, wording
from engine.figures.explanations.charts import DISTANCE_COLOUR
from engine.figures.explanations.scenes import Picture
from engine.figures.standing import against_baselines
from engine.training.run import Run

_TEMPLATE = Path(__file__).with_name("report.html")
_LIBRARIES = ("torch", "torch_geometric", "captum", "numpy")


@dataclass(frozen=True)
class Provenance:
    data_hash: str
    run_file: str
    data_arguments: tuple[str, ...] = ()
    """Name the graph that was explained, where it is not the run's own."""

    def command(self, question: Question, checked: bool) -> str:
        target = question.target
        words = ["hopscope", "explain", self.run_file, *self.data_arguments]
        if target.link is not None:
            words += ["--link", *target.link]
        flags = {
            "target": target.node,
            "graph": target.graph,
            "method": question.method,
            "class": question.class_name,
            "versus": question.versus,
            "seed": question.seed,
            **dict(question.options),
        }
        words += [
            f"--{name.replace('_', '-')}={value}"
            for name, value in flags.items()
            if value is not None
        ]
        return shlex.join([*words, *["--check"] * checked])


def html_report(
    run: Run, answers: Sequence[tuple[Picture, Assessment | None]], provenance: Provenance
) -> bytes:
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(
        _TEMPLATE.read_text(encoding="utf-8")
    )
    return template.render(
        run=run,
        answers=answers,
        provenance=provenance,
        standing=against_baselines(run),
        versions={name: version(name) for name in _LIBRARIES},
        explainers=EXPLAINERS,
        options_of=_options_of,
        drawings=drawings,
        tables=tables,
        wording=wording,
        accent=ACCENT,
        distance_colour=DISTANCE_COLOUR,
    ).encode()


def _options_of(question: Question) -> dict[str, object]:
    return vars(EXPLAINERS[question.method].options().updated(dict(question.options)))
