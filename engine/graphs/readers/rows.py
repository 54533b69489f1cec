"""Splits delimited text or a worksheet into rows of cells, each with its line number."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.errors import UserError
from engine.graphs import limits
from engine.graphs.arrays import Bools, Ints
from engine.graphs.readers.upload import Upload

SPACES = " "
TITLE_ROWS = 12
"""The most rows that may stand above a table."""
_MARKS = ("\t", ";", ",", "|")
_ARROWS = {"->": True, "→": True, "--": False, " - ": None}
_HYPHENATED = re.compile(r"\s*(\w+)-(\w+)\s*")
_COMMENT = r"\s*(#|%|//)"
_OPEN_COMMENT = _COMMENT + r"([\s#%=*-]|$)"
_BLANK = r"\s*(```\w*|[|: ]*---[-|: +]*)?\s*$"
"""An empty line, or a fence or a rule of Markdown."""
_SAMPLE_CHARACTERS = 200_000
_CELLS = pa.large_list(pa.large_string())


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows of any length, held flat. Empty rows and comments are set aside."""

    file: str
    cells: pa.Array
    starts: Ints
    widths: Ints
    """Up to the last cell that holds something."""
    lines: Ints
    comments: tuple[str, ...] = ()
    """Those above the first row."""
    separator: str = ""
    comments_within: int = 0

    @property
    def directed(self) -> bool | None:
        """The direction that arrows between the names state."""
        return _ARROWS.get(self.separator)

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, number: int) -> list[str]:
        return self.cells.slice(self.starts[number], self.widths[number]).to_pylist()

    def without(self, number: int) -> Rows:
        starts, widths, lines = (
            np.delete(values, number) for values in (self.starts, self.widths, self.lines)
        )
        return replace(self, starts=starts, widths=widths, lines=lines)

    def rewritten(self, pattern: str, replacement: str) -> Rows:
        return replace(self, cells=pc.replace_substring_regex(self.cells, pattern, replacement))

    def column(self, place: int | Ints, rows: Ints) -> pd.Series:
        present = place < self.widths[rows]
        cells = self.cells.take(pa.array(self.starts[rows] + place, mask=~present))
        return pd.Series(cells.fill_null(""), dtype="str")


def split_line(line: str, separator: str) -> list[str]:
    if separator == SPACES:
        return re.findall(r'"[^"]*"|\S+', line)
    return [cell.strip() for cell in re.sub(r'"[^"]*"', '""', line).split(separator)]


def text_rows(file: Upload, separator: str | None = None, *, verbatim: bool = False) -> Rows:
    text = file.text if verbatim else _one_spelling(file.text)
    # No table within the limits has so many lines, even with an empty one after each.
    if (line_count := text.count("\n")) > 2 * limits.MAX_EDGES + 1000:
        limits.check_counts(file.name, edges=line_count)
    separator = separator or _find_separator(text)
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    comment = _matches(lines, _COMMENT)
    if separator != SPACES and comment.any():
        # '#python,#java' is a row of hashtags.
        comment &= _matches(lines, _OPEN_COMMENT) | ~_matches(lines, ".*" + re.escape(separator))
    wanted = ~comment & ~_matches(lines, _BLANK)
    if (row_count := int(wanted.sum())) > limits.MAX_EDGES + TITLE_ROWS:
        limits.check_counts(file.name, edges=row_count)
    first = int(wanted.argmax()) if row_count else len(lines)
    comments = tuple(lines[:first].filter(comment[:first])[:200].to_pylist())
    if '"' in text:
        with file.parsing("a table", csv.Error):
            rows, numbers = _split_quoted(file.name, lines, wanted, separator)
    else:
        rows, numbers = _split_plain(lines.filter(wanted), separator), np.flatnonzero(wanted) + 1
    tidy = _tidy(file.name, rows, numbers, comments, separator)
    return replace(tidy, comments_within=int(comment[first:].sum()))


def workbook_rows(file: Upload) -> dict[str, Rows]:
    """The rows of every worksheet that has any."""
    # openpyxl has no error class of its own for a damaged workbook.
    with file.archive(), file.parsing("a workbook", Exception), warnings.catch_warnings():
        import openpyxl

        warnings.simplefilter("ignore")
        book = openpyxl.load_workbook(io.BytesIO(file.content), read_only=True, data_only=True)
        sheets = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            cells, count = [], 0
            for row in sheet.iter_rows():
                limits.check_cells(file.name, count := count + len(row) + 1)
                cells.append([_cell_text(cell) for cell in row])
            rows = _tidy(file.name, pa.array(cells, _CELLS), np.arange(len(cells)) + 1, (), "")
            if len(rows):
                sheets[sheet.title] = rows
    if not sheets:
        raise UserError(f"'{file.name}' is empty. Choose a file that holds a graph.")
    return sheets


def _cell_text(cell: object) -> str:
    value, shown_as = getattr(cell, "value", None), getattr(cell, "number_format", None) or ""
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        return str(int(value)).zfill(len(shown_as) if re.fullmatch("0+", shown_as) else 0)
    return "" if value is None else _one_spelling(str(value))


def _one_spelling(text: str) -> str:
    """Names that look the same are the same, whichever system typed the accents and spaces."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def _matches(texts: pa.Array, pattern: str) -> Bools:
    return pc.match_substring_regex(texts, f"^(?:{pattern})").to_numpy(zero_copy_only=False)


def _find_separator(text: str) -> str:
    """The mark that splits the most lines, and splits them most evenly."""
    sample = re.sub(r'"[^"]*"', '""', text[:_SAMPLE_CHARACTERS]).split("\n")
    lines = [line for line in sample if not re.match(f"{_BLANK}|{_OPEN_COMMENT}", line)][:200]
    if all(
        re.fullmatch(r"\s*([^\s,;]+ +){2,}-?\d+(,\d+)?\s*", line) for line in lines[1:] or lines
    ):
        return SPACES

    if lines and lines[0].strip().lower() in ("id", "node", "name", "smiles"):
        return "\t"  # A single column, whose cells may hold spaces.

    def evenness(separator: str) -> int:
        widths = Counter(len(line.strip(" ").split(separator)) for line in lines)
        del widths[1]
        return widths.total() + max(widths.values(), default=0)

    for candidates in (_MARKS, tuple(_ARROWS)):
        best = max(candidates, key=evenness)
        if evenness(best) > 0.7 * len(lines):
            return best
    pairs = [_HYPHENATED.fullmatch(line) for line in lines]
    names = [name for pair in pairs if pair for name in pair.groups()]
    # 'A-B' above 'B-C' is a list of edges, but a hyphen in one SMILES is a bond.
    return "-" if all(pairs) and len(pairs) > 1 and len(set(names)) < len(names) else SPACES


def _split_plain(lines: pa.Array, separator: str) -> pa.Array:
    if separator == SPACES:
        return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines))
    return pc.split_pattern(lines, separator)


def _split_quoted(
    name: str, lines: pa.Array, wanted: Bools, separator: str
) -> tuple[pa.Array, Ints]:
    """A quoted cell may run over several lines, so these rows are read one after another."""
    if separator == SPACES:
        lines = pc.utf8_trim_whitespace(pc.replace_substring(lines, "\t", " "))
    elif len(separator) > 1:
        lines, separator = pc.replace_substring(lines, separator, "\t"), "\t"
    csv.field_size_limit(limits.MAX_BYTES)
    numbers: list[int] = []
    row_count = 0

    def feed() -> Iterator[str]:
        for start in range(0, len(lines), 100_000):
            for place, line in enumerate(lines[start : start + 100_000].to_pylist(), start):
                if len(numbers) == row_count:
                    if not wanted[place]:
                        continue
                    numbers.append(place + 1)
                yield line + "\n"
        if len(numbers) > row_count:
            raise UserError(
                f"A quotation mark on line {numbers[-1]} of '{name}' is never closed. "
                "Close it or remove it; the file may have been cut short."
            )

    def parse() -> Iterator[Sequence[str]]:
        nonlocal row_count
        for row in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
            row_count += 1
            yield row

    rows = parse()
    batches = [pa.array(batch, _CELLS) for batch in iter(lambda: list(islice(rows, 20_000)), [])]
    return pa.concat_arrays(batches or [pa.array([], _CELLS)]), np.array(numbers, dtype=np.int64)


def _tidy(name: str, rows: pa.Array, lines: Ints, comments: tuple[str, ...], mark: str) -> Rows:
    cells = pc.utf8_trim_whitespace(rows.flatten())
    if pc.any(pc.starts_with(cells, "'")).as_py():
        # The apostrophe that keeps a spreadsheet from running '=1+1' is no part of the text.
        cells = pc.replace_substring_regex(cells, r"^'('*[=+@-])", r"\1")
    offsets = rows.offsets.to_numpy().astype(np.int64)
    starts = offsets[:-1]
    filled = np.flatnonzero(pc.binary_length(cells).to_numpy())
    last = np.concatenate([[-1], filled])[np.searchsorted(filled, offsets[1:])]
    widths = last - starts + 1
    kept = widths > 0
    limits.check_counts(name, columns=int(widths.max(initial=0)))
    return Rows(name, cells, starts[kept], widths[kept], lines[kept], comments, mark)
