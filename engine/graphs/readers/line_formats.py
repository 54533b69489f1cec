"""Pajek and SIF. NetworkX reads no SIF, and neither lists nor unnamed vertices in Pajek."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.graphs import limits
from engine.graphs.readers.draft import Cells, Collector, Draft, Nodes, numbered_cells
from engine.graphs.readers.numbers import is_number
from engine.graphs.readers.reading import Account
from engine.graphs.readers.rows import SPACES, text_rows
from engine.graphs.readers.upload import Upload

_WORD = re.compile(r'"([^"]*)"|(\S+)')


def read_sif(file: Upload, account: Account) -> Draft:
    """Each line is a source, a type and any number of targets; or a lone node."""
    rows = text_rows(file, "\t" if "\t" in file.text else SPACES)
    account.report.reject(file.name, "a type and no target", rows.lines[rows.widths == 2])
    counts = np.maximum(rows.widths - 2, 0)
    owner = np.repeat(np.arange(len(rows)), counts)
    places = 2 + np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    frame = pd.DataFrame({"interaction": rows.column(1, owner)}).set_axis(rows.lines[owner])
    sources, targets = rows.column(0, owner), rows.column(places, owner)
    ids = pd.Series(pd.concat([rows.column(0, np.flatnonzero(rows.widths != 2)), targets]).unique())
    ids = ids[ids != ""]
    nodes = Nodes(ids, numbered_cells({}, len(ids), file.name, "node"))
    return Draft(file.stem, sources, targets, Cells(frame, file.name), nodes)


def read_pajek(file: Upload, account: Account) -> Draft:
    limits.check_counts(file.name, edges=max(0, file.text.count("\n") - 2 * limits.MAX_NODES))
    network = _Pajek(file.name)
    for number, words in _lines(file.text):
        if words[0].lower() in ("*network", "*vertices") and network.vertices:
            account.report.note(f"Only the first network was read, up to line {number}.")
            break
        try:
            network.read(words)
        except (ValueError, IndexError):
            network.rejected.append(number)
    account.report.reject(file.name, "not a vertex or an edge of this network", network.rejected)
    found = network.found
    for vertex, words in network.vertices.items():
        place = words[1:3] if len(words) > 2 and all(map(is_number, words[1:3])) else ()
        found.add_node(vertex, {"name": words[0]} if words else {}, *place)
    found.use_as_ids("name")
    draft = found.draft(file.stem, None, y_down=True)
    return replace(draft, one_way_hint="the matrix is not symmetric")


class _Pajek:
    def __init__(self, file: str) -> None:
        self.found = Collector(file)
        self.vertices: dict[int, list[str]] = {}
        self.rejected: list[int] = []
        self.section = ""
        self.relation: dict[str, str] = {}
        self.entries = 0
        self.first_mode = 0

    def read(self, words: list[str]) -> None:
        if words[0].startswith("*"):
            self._begin(words)
        elif self.section == "*vertices":
            self.vertices[self._vertex(words[0])] = words[1:]
        elif self.section == "*matrix":
            self._read_entries(words)
        elif self.section in ("*arcslist", "*edgeslist"):
            source, *targets = map(self._vertex, words)
            for target in targets:
                self.found.add_edge(source, target, self.relation, self.section == "*arcslist")
        elif self.section in ("*arcs", "*edges"):
            weight = {"weight": words[2]} if words[2:] and is_number(words[2]) else {}
            ends = self._vertex(words[0]), self._vertex(words[1])
            self.found.add_edge(*ends, weight | self.relation, self.section == "*arcs")
        else:
            raise ValueError

    def _begin(self, words: list[str]) -> None:
        self.section, self.entries = words[0].lower(), 0
        is_relation = words[1:] and words[1].startswith(":")
        self.relation = {"relation": words[-1].lstrip(":")} if is_relation else {}
        if self.section == "*vertices":
            limits.check_counts(self.found.file, nodes=int(words[1]))
            self.vertices = {vertex + 1: [] for vertex in range(int(words[1]))}
            self.first_mode = int(words[2]) if words[2:] else 0

    def _read_entries(self, words: list[str]) -> None:
        """In a two-mode network, the rows are the first mode and the columns the second."""
        width = max(1, len(self.vertices) - self.first_mode)
        for word in words:
            row, column = divmod(self.entries, width)
            self.entries += 1
            if float(word):
                ends = self._vertex(str(row + 1)), column + 1 + self.first_mode
                self.found.add_edge(
                    *ends, {"weight": word} | self.relation, False if self.first_mode else None
                )

    def _vertex(self, word: str) -> int:
        if int(word) not in self.vertices:
            raise ValueError
        return int(word)


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.split("\n"), 1):
        words = [quoted or bare for quoted, bare in _WORD.findall(line)]
        if words and not words[0].startswith(("%", "#")):
            yield number, words
