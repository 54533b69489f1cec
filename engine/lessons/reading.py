"""Reads a lesson file. Every mistake is reported with its file and line."""

from __future__ import annotations

import re
import shlex
from contextlib import AbstractContextManager
from dataclasses import replace
from keyword import iskeyword
from pathlib import Path

from engine.errors import UserError
from engine.graphs.readers import Upload
from engine.lessons.case import Case, query_of
from engine.lessons.catalogue import lines_of
from engine.lessons.controls import EXPERIMENT_CONTROLS, check_controls
from engine.lessons.expressions import Expression
from engine.lessons.lesson import BLANK, Chart, Choice, Measurement, Prose, Step
from engine.lessons.measures import MEASURES
from engine.lessons.statements import Section, Statement, at_line, sections

_MEASUREMENT = re.compile(r"([A-Za-z]\w*)\s*=\s*([^|]+)(?:\|(.*))?")
_ROUND_AMPERSANDS = re.compile(r"\s*&\s*")


def read_steps(path: Path) -> tuple[Step, ...]:
    steps = tuple(_StepReader(path, one).read() for one in sections(path.name, lines_of(path)))
    if not steps:
        raise UserError(f"{path.name} has no steps. Begin each with a line such as: ## A title")
    return steps


class _StepReader:
    def __init__(self, path: Path, section: Section) -> None:
        self._path, self._section = path, section
        self._cases: dict[str, Case] = {}
        self._measured: dict[str, Measurement] = {}

    def read(self) -> Step:
        section = self._section
        self._read_cases()
        for statement in section.every("measure"):
            with self._at(statement):
                self._read_measurement(statement)
        guess = section.one("guess")
        choices = tuple(map(self._choice, section.every("choice")))
        with self._at(guess or section):
            if (guess is None) != (not choices) or len(choices) == 1:
                raise UserError("A question needs a 'guess:' and two or more 'choice:' lines.")
        return Step(
            title=section.title,
            file=self._path.name,
            line=section.line,
            cases=tuple(self._cases.values()),
            experiment=self._experiment(),
            opening=self._prose("say"),
            formula=self._formula(),
            question=" ".join(self._prose("guess")),
            choices=choices,
            task=self._prose("try"),
            outcome=self._prose("see"),
            revealed=self._revealed(),
            measurements=tuple(self._measured.values()),
            claims=tuple(self._condition(one.text, one) for one in section.every("claim")),
            chart=self._chart(),
        )

    def _at(self, place: Statement | Section) -> AbstractContextManager[None]:
        return at_line(self._path.name, place.line)

    def _read_cases(self) -> None:
        show, files = self._section.one("show"), self._files()
        with self._at(show or self._section):
            query = query_of(_tidy(show.text)) if show else ""
            shown = Case("", query, (show or self._section).line, files)
            if not self._section.every("case"):
                self._add(shown)
        for statement in self._section.every("case"):
            label, _, changes = (part.strip() for part in statement.text.partition("|"))
            with self._at(statement):
                if not label or label.casefold() in self._cases:
                    raise UserError("Give each case a name of its own: case: NAME | CHANGES")
                self._add(replace(shown.changed(label, _tidy(changes)), line=statement.line))
        # A case may turn to another page and keep the rest of the link, so any case's page counts.
        experiment = self._experiment()
        places = [experiment] if experiment else [one.setup.page for one in self._cases.values()]
        for case in (shown, *self._cases.values()):
            with at_line(self._path.name, case.line):
                check_controls(case.query, places)

    def _add(self, case: Case) -> None:
        if case.setup.copy or case.setup.edited:
            raise UserError(
                "This link leads to a copy that one server keeps. Export the graph, put the file "
                "beside the lesson, name it after 'graph:', and take copy= out of the link."
            )
        if case.setup.source is None and not case.files:
            raise UserError(
                "No graph is named. Write 'show:' with a link that has data=, generator= or "
                "edges=, or 'graph:' with the name of a file beside the lesson."
            )
        self._cases[case.label.casefold()] = case

    def _files(self) -> tuple[Upload, ...]:
        if (statement := self._section.one("graph")) is None:
            return ()
        folder = self._path.parent.resolve()
        paths = [(folder / name.strip()).resolve() for name in statement.text.split("|")]
        with self._at(statement):
            if len(paths) > 2 or not all(path.is_relative_to(folder) for path in paths):
                raise UserError("Name a file in the lesson's folder: graph: FILE | NODE TABLE")
            return tuple(map(Upload.from_path, paths))

    def _read_measurement(self, statement: Statement) -> None:
        match = _MEASUREMENT.fullmatch(statement.text)
        try:
            measure, *words = shlex.split(match[2]) if match else []
        except ValueError:
            raise UserError("Write it as: measure: NAME = MEASURE ARGUMENTS | CASE") from None
        assert match is not None
        name, label = match[1], (match[3] or "").strip()
        if name in self._measured or iskeyword(name):
            raise UserError(f"The name '{name}' is taken. Choose another.")
        case = self._case(label) if label else next(iter(self._cases.values()))
        arguments = MEASURES[measure].parse(words)
        self._measured[name] = Measurement(name, measure, arguments, case, statement.line)

    def _case(self, label: str) -> Case:
        if label.casefold() not in self._cases:
            raise UserError(f"This step has no case '{label}'.")
        return self._cases[label.casefold()]

    def _revealed(self) -> Case | None:
        if (statement := self._section.one("reveal")) is None:
            return None
        with self._at(statement):
            return self._case(statement.text)

    def _expression(self, text: str) -> Expression:
        expression = Expression(text.strip())
        for name in sorted(expression.names - self._measured.keys()):
            raise UserError(f"This step measures nothing called '{name}'. Add a 'measure:' line.")
        return expression

    def _condition(self, text: str, statement: Statement) -> Expression:
        with self._at(statement):
            condition = self._expression(text)
            if not condition.is_condition:
                raise UserError(f"'{condition.text}' compares nothing. Use =, !=, <, >, <= or >=.")
        return condition

    def _choice(self, statement: Statement) -> Choice:
        text, _, condition = statement.text.rpartition("|")
        with self._at(statement):
            if not text.strip():
                raise UserError("Write it as: choice: ANSWER | WHEN IT IS RIGHT")
            _refuse_blanks(text)
        return Choice(text.strip(), self._condition(condition, statement))

    def _prose(self, word: str) -> Prose:
        if (statement := self._section.one(word)) is None:
            return ()
        with self._at(statement):
            if word != "see":
                _refuse_blanks(statement.text)
            for blank in BLANK.findall(statement.text):
                self._expression(blank)
        return tuple(one.strip() for one in statement.paragraphs if one.strip())

    def _formula(self) -> str:
        if (statement := self._section.one("formula")) is None:
            return ""
        with self._at(statement):
            if "$" in statement.text:
                raise UserError("Write the formula in LaTeX, with no dollar signs.")
        return statement.text

    def _experiment(self) -> str | None:
        if (statement := self._section.one("experiment")) is None:
            return None
        with self._at(statement):
            if statement.text.lower() not in EXPERIMENT_CONTROLS:
                names = ", ".join(EXPERIMENT_CONTROLS)
                raise UserError(f"Choose one of these experiments: {names}.")
        return statement.text.lower()

    def _chart(self) -> Chart | None:
        if (statement := self._section.one("chart")) is None:
            return None
        title, _, names = statement.text.rpartition("|")
        chart = Chart(title.strip(), tuple(names.replace(",", " ").split()))
        with self._at(statement):
            if not chart.names or not self._measured.keys() >= set(chart.names):
                raise UserError("Write it as: chart: TITLE | NAME, NAME, with measured names.")
        return chart


def _tidy(query: str) -> str:
    """A long one may be broken before or after any ampersand."""
    return _ROUND_AMPERSANDS.sub("&", query)


def _refuse_blanks(text: str) -> None:
    if blank := BLANK.search(text):
        raise UserError(f"{blank[0]} cannot stand here: only 'see:' quotes measurements.")
