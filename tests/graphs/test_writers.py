import csv
import io
import json
import zipfile
from dataclasses import fields, is_dataclass, replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from engine.errors import UserError
from engine.graphs.readers import Upload, read_graph
from engine.graphs.record import Graph, Hyperedges, Members
from engine.graphs.table import Categories, Numbers, Table, Texts, Vectors
from engine.graphs.writers import Format, csv_bytes, export_graph

AWKWARD = ["007", "7", "NA", "=1+1", "'=2", "-1", "<b>x</b>", "# x", 'a,"b"', "a\nb", "é;ü", "0/1"]
RESERVED = [
    "id",
    "label",
    "Label",
    "name",
    "weight",
    "kind",
    "type",
    "source",
    "x",
    "y",
    "parent",
    "key",
]
printable = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=4)
words = st.sampled_from(AWKWARD) | printable
reals = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def columns(draw, name, count, kinds=(Numbers, Categories, Texts, Vectors)):
    def values(of):
        return draw(st.lists(of, min_size=count, max_size=count))

    kind = draw(st.sampled_from(kinds))
    if kind is Numbers:
        return Numbers(name, np.array(values(reals | st.just(np.nan)), dtype=float))
    if kind is Texts:
        return Texts(name, tuple(values(words | st.just(""))))
    if kind is Vectors:
        rows = np.array(values(st.sampled_from([(0, 0), (0.1, 0), (2, -1)]))).reshape(count, 2)
        return Vectors(name, sparse.csr_array(rows), ("p", "q"), "row-sum")
    names = tuple(draw(st.lists(words, min_size=1, max_size=3, unique=True)))
    return Categories(name, np.array(values(st.integers(-1, len(names) - 1)), dtype=int), names)


@st.composite
def tables(draw, count):
    names = draw(st.lists(st.sampled_from(RESERVED) | words, max_size=3, unique=True))
    label = draw(st.sampled_from([None, *names]))
    features = tuple(name for name in names if name != label and draw(st.booleans()))
    return Table(tuple(draw(columns(name, count)) for name in names), features, label)


@st.composite
def graphs(draw):
    ids = draw(st.lists(words, min_size=1, max_size=5, unique=True))
    rows = st.integers(0, len(ids) - 1)
    pairs = draw(st.lists(st.tuples(rows, rows), max_size=6))

    def maybe(of, count):
        return draw(st.none() | st.lists(of, min_size=count, max_size=count).map(np.array))

    return Graph.build(
        draw(words),
        ids,
        pairs,
        directed=draw(st.booleans()),
        node_table=draw(tables(len(ids))),
        edge_table=draw(tables(len(pairs))),
        weights=maybe(reals, len(pairs)),
        edge_types=draw(st.none() | columns("relation", len(pairs), [Categories])),
        node_names=draw(st.sampled_from([None, tuple(f"={one}" for one in ids)])),
        positions=maybe(st.tuples(reals, reals), len(ids)),
        split=maybe(st.integers(0, 3), len(ids)),
    )


def assert_same(actual, expected, where="graph"):
    if is_dataclass(expected):
        assert type(actual) is type(expected), where
        for name in {field.name for field in fields(expected)} - {"notes"}:
            assert_same(getattr(actual, name), getattr(expected, name), f"{where}.{name}")
    elif isinstance(expected, tuple):
        assert len(actual) == len(expected), where
        for pair in zip(actual, expected, strict=True):
            assert_same(*pair, where)
    elif sparse.issparse(expected):
        assert_same(actual.toarray(), expected.toarray(), where)
    elif isinstance(expected, np.ndarray):
        assert actual is not None, where
        np.testing.assert_array_equal(actual, expected, where)
    else:
        assert actual == expected, where


def read_back(graph, file_format):
    export = export_graph(graph, file_format)
    return read_graph(Upload(export.file_name, export.content)).graph


def sample():
    return Graph.build(
        "sample",
        ["=1+1", "007", "lone"],
        [(0, 1), (1, 0), (0, 1)],
        directed=True,
        weights=np.array([1.5, -2, 3]),
        edge_types=Categories.from_texts("relation", ["likes", "likes", "knows"]),
        node_table=Table((Categories.from_texts("class", list("aab")),), (), "class"),
        positions=np.array([[0.5, 1.5], [2, 3], [np.nan, np.nan]]),
    )


@pytest.mark.parametrize("file_format", Format)
@given(graph=graphs())
def test_every_export_reads_back_the_same(graph, file_format):
    assert_same(read_back(graph, file_format), graph)


@pytest.mark.parametrize("file_format", Format)
def test_an_empty_drawing_reads_back(file_format):
    empty = Graph.build("Drawing", [], [], directed=True)
    assert_same(read_back(empty, file_format), empty)


@given(data=st.data())
def test_json_carries_collections_hyperedges_and_inner_graphs(data):
    members = Members(("007", "lone"), np.array([0, 0, 1]), data.draw(tables(2)))
    collection = Graph.build(
        "in", "aba", [(1, 0)], members=members, split=np.array([1, 3]), molecular=True
    )
    hyperedges = Hyperedges(("e", "empty"), np.array([[0, 2], [0, 0]]), np.array([2.0, 0.5]))
    graph = replace(sample(), inner=collection, hyperedges=hyperedges, edge_ids=np.array([7, 2, 9]))
    assert_same(read_back(graph, Format.JSON), graph)
    for part in (graph, collection):
        with pytest.raises(UserError, match="Export it as JSON"):
            export_graph(part, Format.GRAPHML)


@pytest.mark.parametrize(
    ("file_format", "parse"),
    [
        (Format.GRAPHML, nx.read_graphml),
        (Format.GEXF, lambda file: nx.read_gexf(file, version="1.3")),
        (Format.JSON, lambda file: nx.node_link_graph(json.load(file), edges="edges")),
    ],
)
def test_networkx_reads_the_exports(file_format, parse):
    graph = parse(io.BytesIO(export_graph(sample(), file_format).content))
    assert dict(graph.nodes(data="class")) == {"=1+1": "a", "007": "a", "lone": "b"}
    edges = [("007", "=1+1", -2), ("=1+1", "007", 1.5), ("=1+1", "007", 3)]
    assert sorted(graph.edges(data="weight")) == edges


def test_the_two_csv_files_read_back_without_their_description():
    archive = zipfile.ZipFile(io.BytesIO(export_graph(sample(), Format.CSV).content))
    graph = read_graph(
        *(Upload(name, archive.read(name)) for name in ("edges.csv", "nodes.csv"))
    ).graph
    for name in ("node_ids", "edges", "directed", "weights", "positions"):
        assert_same(getattr(graph, name), getattr(sample(), name), name)
    assert graph.edge_types.texts == sample().edge_types.texts
    assert graph.node_table.label == "class"


def test_no_cell_is_a_formula():
    frame = pd.DataFrame({"=name": ["=1+1", "@x", "-2+3", "-2", "\t=1"], "score": [-1.5] * 5})
    rows = list(csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"))))
    assert [row[0] for row in rows] == ["'=name", "'=1+1", "'@x", "'-2+3", "-2", "'\t=1"]
    assert rows[1][1] == "-1.5"


@pytest.mark.parametrize(("file_format", "text"), [(Format.CSV, " a"), (Format.GEXF, "a\x01")])
def test_text_that_a_format_would_change_is_refused(file_format, text):
    with pytest.raises(UserError, match="Export it as JSON"):
        export_graph(Graph.build("g", [text], []), file_format)
