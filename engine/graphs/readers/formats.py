"""Recognises a file's format by its content, and runs it through the steps of reading."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from engine.errors import UserError
from engine.graphs import description
from engine.graphs.readers import headings, tables
from engine.graphs.readers.assemble import assemble
from engine.graphs.readers.choices import Choices, Layout
from engine.graphs.readers.draft import Draft
from engine.graphs.readers.json_graphs import read_json
from engine.graphs.readers.learning import report_on, with_roles
from engine.graphs.readers.library_formats import read_dot, read_gml, read_networkx_edges
from engine.graphs.readers.line_formats import read_pajek, read_sif
from engine.graphs.readers.matrix import read_matrix_market
from engine.graphs.readers.npz import read_npz
from engine.graphs.readers.reading import Account, Reading, quoted
from engine.graphs.readers.rows import Rows
from engine.graphs.readers.smiles import read_sdf
from engine.graphs.readers.tu import read_tu
from engine.graphs.readers.upload import Upload
from engine.graphs.readers.xml_graphs import read_gexf, read_graphml
from engine.graphs.record import Graph

Found = tuple[Draft | Graph, Rows | None]
"""What a file holds, and the node table that came inside it."""


@dataclass(frozen=True)
class _TextFormat:
    title: str
    suffixes: tuple[str, ...]
    opening: str
    """A pattern that the start of such a file matches, once comment lines are gone."""
    read: Callable[[Upload, Account], Draft | Graph]


_TEXT_FORMATS = (
    _TextFormat("GraphML", (".graphml",), r"(?s)(?=<).*?<(\w+:)?graphml\b", read_graphml),
    _TextFormat("GEXF", (".gexf",), r"(?s)(?=<).*?<gexf\b", read_gexf),
    _TextFormat(
        "Rows",
        (),
        r"(\[\s*[\[(]|\((?=[^()]*,[^()]*\),?\s*(\n|$)))[^\[\](){}]+[\])][^{]*\Z",
        tables.read_bracketed,
    ),
    _TextFormat("JSON", (".json", ".cyjs", ".hif"), r'\{\s*["}]|\[\s*[\[{]', read_json),
    _TextFormat("Matrix Market", (), r"%+\s*matrixmarket", read_matrix_market),
    _TextFormat("Pajek", (".paj",), r"\*(vertices|network)\b", read_pajek),
    _TextFormat(
        "DOT", (".dot", ".gv"), r'(strict\s+)?(di)?graph\b\s*("[^"]*"|[^\s{\[,;]*)\s*\{', read_dot
    ),
    _TextFormat("GML", (".gml",), r"((creator|version|comment)\b.*\s+)*graph\s*\[", read_gml),
    _TextFormat("SDF", (".sdf", ".sd", ".mol"), r"(.*\n){0,3}[ \d]{6}.*V[23]000", read_sdf),
    _TextFormat("SIF", (".sif",), r"(?!)", read_sif),
    _TextFormat("NetworkX edge list", (), r"\S+ \S+ \{('.*)?\} *(\n|$)", read_networkx_edges),
)
_REFUSALS = {
    (b"\xd0\xcf\x11\xe0",): "is an old Excel file, or has a password. Save it as xlsx or CSV",
    tuple(b"\x80" + bytes([version]) for version in range(2, 6)): (
        "is a Python pickle, which could run code. Save the graph as GraphML, CSV or npz"
    ),
    (b"%PDF-",): "is a PDF. Save the graph as CSV, xlsx, GraphML, GEXF or JSON",
}
_COMMENTS = re.compile(r"(?:\s+|/\*(?s:.*?)\*/|(?:#|//|%(?!%?\s*matrixmarket)).*)*+", re.I)
_NO_CHOICES = Choices()


def read_graph(
    file: Upload, nodes: Upload | None = None, choices: Choices = _NO_CHOICES
) -> Reading:
    """Read a graph from a file of any supported format, with an optional node table."""
    account = Account(choices)
    found, node_rows = _read(file.unwrapped(), account)
    if nodes is not None:
        node_rows = tables.node_rows(_opened(nodes.unwrapped()), account)
    if isinstance(found, Draft):
        found = assemble(found, node_rows, account)
    elif nodes is not None:
        raise UserError(
            f"'{file.name}' is a collection, which takes no node table. Remove '{nodes.name}'."
        )
    graph = with_roles(found, account)
    report_on(graph, account)
    return account.close(graph)


def _opened(file: Upload) -> Upload:
    for starts, reason in _REFUSALS.items():
        if file.content.startswith(starts):
            raise UserError(f"'{file.name}' {reason}.")
    return file


def _read(file: Upload, account: Account, in_zip: bool = False) -> Found:
    if _opened(file).is_zip:
        return _read_zip(file, account, in_zip)
    if file.suffix in (".xlsx", ".npz", ".zip") and b"\0" in file.content[:1000]:
        raise file.damaged(file.suffix[1:], "")
    start = file.text[:20_000]
    opening = _COMMENTS.sub("", start, count=1)
    by_content = [one for one in _TEXT_FORMATS if re.match(one.opening, opening, re.I)]
    by_suffix = [one for one in _TEXT_FORMATS if file.suffix in one.suffixes]
    for text_format in (*by_content, *by_suffix):
        account.format = text_format.title
        return text_format.read(file, account), None
    if re.match(r"<\?xml|<!doctype|<html", opening, re.I):
        raise UserError(
            f"'{file.name}' is a web page, or XML other than GraphML and GEXF. "
            "Download the graph's own file."
        )
    if file.suffix == ".smi":
        account.assume(Choices(layout=Layout.MOLECULES))
    return tables.read_table(file.stem, tables.saved_rows(file, account), account), None


def _read_zip(file: Upload, account: Account, in_zip: bool) -> Found:
    with file.archive() as archive:
        paths = [PurePosixPath(name) for name in archive.namelist() if not name.endswith("/")]
        paths = [
            one for one in paths if "__MACOSX" not in one.parts and not one.name.startswith(".")
        ]
        is_workbook = PurePosixPath("xl/workbook.xml") in paths
        is_npz = bool(paths) and all(path.suffix == ".npy" for path in paths)
        files = (
            {} if is_workbook or is_npz else {path.name: archive.read(str(path)) for path in paths}
        )
    if is_workbook:
        rows, node_rows = tables.pick_sheets(file, account)
        return tables.read_table(file.stem, rows, account), node_rows
    if is_npz:
        account.format = "NumPy archive"
        return read_npz(file, account), None
    if in_zip or len(files) < len(paths):
        raise UserError(
            f"'{file.name}' holds several data sets or archives. Unpack it, and choose one."
        )
    if names := [name.removesuffix("_A.txt") for name in files if name.endswith("_A.txt")]:
        account.format = "TU data set"
        return read_tu(
            names[0], {key: files[key] for key in files if key.startswith(names[0])}
        ), None
    return _read_bundle(file, files, account)


def _read_bundle(file: Upload, files: dict[str, bytes], account: Account) -> Found:
    """One graph file, with perhaps a node table and the description of an export."""
    own = files.pop(description.FILE_NAME, None)
    names = [name for name in files if not re.match(r"(?i)readme|licen[cs]e|notice", name)]
    for_nodes = headings.named(tables.NODE_TABLE_NAMES, names)[:1] if len(names) > 1 else []
    for_edges = headings.apart_from(names, for_nodes)
    if len(for_edges) != 1:
        raise UserError(
            f"'{file.name}' holds {quoted(list(files)) or 'nothing'}, and not one graph file with "
            "its node table, or a TU data set. Unpack it, and choose a file."
        )
    edges = Upload(for_edges[0], files[for_edges[0]])
    node_file = next((Upload(name, files[name]) for name in for_nodes), None)
    if own is not None and node_file is not None:
        described = description.Description.parse(
            Upload(description.FILE_NAME, own).text, file.name
        )
        return tables.read_export(edges, node_file, described, account), None
    found, node_rows = _read(edges.unwrapped(), account, in_zip=True)
    if node_file is not None:
        node_rows = tables.node_rows(_opened(node_file.unwrapped()), account)
    return replace(found, name=file.stem), node_rows
