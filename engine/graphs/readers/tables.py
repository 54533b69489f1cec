"""Decides what a table holds, and hands it to the reader for that layout."""

from __future__ import annotations

import re
from dataclasses import replace

from engine.errors import UserError
from engine.graphs.description import Description
from engine.graphs.readers import headings, smiles
from engine.graphs.readers.choices import Choices, Layout
from engine.graphs.readers.draft import Cells, Draft, Nodes
from engine.graphs.readers.edge_list import looks_like_triples, read_edges, read_memberships
from engine.graphs.readers.matrix import read_matrix
from engine.graphs.readers.matrix_shape import could_be_matrix, looks_like_matrix
from engine.graphs.readers.reading import Account, first_rows, quoted
from engine.graphs.readers.rows import Rows, text_rows, workbook_rows
from engine.graphs.readers.sheet import Sheet, find_sheet
from engine.graphs.readers.units import without_matrix_unit, without_units_row
from engine.graphs.readers.upload import Upload
from engine.graphs.record import Graph

EDGE_TABLE_NAMES = (r".*(edge|link|cites|relation|interaction).*",)
NODE_TABLE_NAMES = (r".*(node|vertices|vertex|content).*",)


def read_table(name: str, rows: Rows, account: Account) -> Draft | Graph:
    asked = account.asked
    account.offer(layouts=tuple(Layout))
    if asked.layout in (None, Layout.MATRIX):
        rows = without_matrix_unit(rows, account.report)
    if asked.header is not False:
        rows = without_units_row(rows, account.report)
    layout = asked.layout
    names_columns = asked.source or asked.target or asked.smiles
    if layout is None and not names_columns and looks_like_matrix(rows):
        layout = Layout.MATRIX
    if layout == Layout.MATRIX:
        _settle(layout, account)
        return read_matrix(name, rows, account)
    sheet = find_sheet(rows, asked.header, account.report)
    if sheet.cells.empty:
        raise UserError(
            f"'{rows.file}' has a header and no rows. Choose a file that holds a graph."
        )
    layout = layout or _layout_of(sheet, account)
    _settle(layout, account)
    account.settle(header=sheet.header)
    account.offer(columns=sheet.names)
    account.preview = first_rows(sheet.cells)
    if layout == Layout.MOLECULES:
        return smiles.read_smiles_table(name, sheet, account)
    if layout == Layout.HYPEREDGES:
        return read_memberships(name, sheet, account)
    if asked.layout is None and not names_columns and could_be_matrix(rows):
        account.report.note(
            f"'{rows.file}' has as many rows as columns, and was read as a list of edges. "
            "If it is an adjacency matrix, choose that layout."
        )
    return read_edges(name, sheet, account, triples=layout == Layout.TRIPLES)


def read_bracketed(file: Upload, account: Account) -> Draft | Graph:
    """Rows as Python prints them: `[(0, 1), (1, 2)]`, or a matrix of nested lists."""
    if file.text.count("[") + file.text.count("(") != file.text.count("]") + file.text.count(")"):
        raise file.damaged("a list of rows", "a bracket is not closed")
    rows = re.findall(r"[\[(]([^\[\]()]*)[\])]", file.text)
    lines = (re.sub(r"'([^'\"]*)'(?=\s*(,|$))", r'"\1"', " ".join(row.split())) for row in rows)
    return read_table(file.stem, text_rows(Upload.from_text("\n".join(lines), file.name)), account)


def read_export(edges: Upload, nodes: Upload, description: Description, account: Account) -> Draft:
    """The two tables of a CSV export, in which the ids come first and either may be empty."""
    account.format = "Exported tables"
    edge_sheet, node_sheet = (_whole_sheet(file, account) for file in (edges, nodes))
    account.assume(Choices(source="Source", target="Target", decimal="."))
    draft = read_edges(description.name, edge_sheet, account)
    cells = Cells(node_sheet.cells.iloc[:, 1:], nodes.name)
    return replace(draft, nodes=Nodes(node_sheet.cells.iloc[:, 0], cells), description=description)


def _whole_sheet(file: Upload, account: Account) -> Sheet:
    return find_sheet(text_rows(file, ",", verbatim=True), True, account.report, titled=False)


def pick_sheets(file: Upload, account: Account) -> tuple[Rows, Rows | None]:
    """A workbook's edge table, and its node table if one sheet is so named."""
    sheets = workbook_rows(file)
    titles = tuple(sheets)
    for_nodes = headings.named(NODE_TABLE_NAMES, titles)
    likely = [*headings.named(EDGE_TABLE_NAMES, titles), *headings.apart_from(titles, for_nodes)]
    # A sheet of notes is one cell wide.
    likely.sort(key=lambda title: sheets[title].widths.max() < 2)
    wanted = account.asked.sheet
    if wanted and wanted.casefold() not in map(str.casefold, titles):
        raise UserError(f"There is no sheet named '{wanted}'. The sheets are {quoted(titles)}.")
    title = headings.choose(wanted or None, titles, [*likely, *titles])
    node_title = next(iter(headings.apart_from(for_nodes, [title])), None)
    account.offer(sheets=titles)
    account.settle(sheet=title)
    if unread := headings.apart_from(titles, [title, node_title]):
        account.report.note(f"Read the sheet '{title}', and not {quoted(unread)}.")
    return sheets[title], None if node_title is None else sheets[node_title]


def saved_rows(file: Upload, account: Account) -> Rows:
    """Of a text file, which a spreadsheet may have saved in any code page."""
    if file.code_page:
        account.report.note(
            f"'{file.name}' was read as Windows code page {file.code_page}. "
            "If its letters look wrong, save it as UTF-8."
        )
    return text_rows(file)


def node_rows(file: Upload, account: Account) -> Rows:
    if not file.is_zip:
        return saved_rows(file, account)
    sheets = workbook_rows(file)
    return sheets[next(iter([*headings.named(NODE_TABLE_NAMES, sheets), *sheets]))]


def _settle(layout: Layout, account: Account) -> None:
    account.format = str(layout)
    account.settle(layout=layout)


def _layout_of(sheet: Sheet, account: Account) -> Layout:
    asked, names = account.asked, sheet.names
    if asked.smiles:
        return Layout.MOLECULES
    if headings.named(headings.HYPEREDGE, names):
        return Layout.HYPEREDGES
    has_ends = all(headings.named(end, names) for end in (headings.SOURCE, headings.TARGET))
    if not (asked.source or asked.target) and smiles.smiles_column(sheet, by_content=not has_ends):
        return Layout.MOLECULES
    return Layout.TRIPLES if looks_like_triples(sheet) else Layout.EDGES
