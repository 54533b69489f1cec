import csv

import numpy as np
import pytest

from engine.graphs.readers import Upload, read_graph
from engine.graphs.readers.tu import read_tu
from engine.graphs.statistics import distinct_pairs


def load(folder, name, companion=""):
    nodes = Upload.from_path(folder / companion) if companion else None
    return read_graph(Upload.from_path(folder / name), nodes).graph


def test_every_listed_file_has_its_counts_and_direction(shared_files):
    lines = (shared_files / "expected.tsv").read_text().splitlines()
    rows = list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))
    assert len(rows) >= 27
    for row in rows:
        graph = load(shared_files, row["file"], row["companion"])
        counts = (graph.node_count, distinct_pairs(graph))
        assert counts == (int(row["nodes"]), int(row["edges"])), row["file"]
        if row["directed"] != "unstated":
            assert graph.directed == (row["directed"] == "yes"), row["file"]


@pytest.mark.parametrize(
    ("name", "companion", "label", "classes", "features"),
    [
        ("political-books-edges.csv", "political-books-nodes.csv", "political_ideology", 3, ()),
        ("karate.GraphML", "", "Faction", 2, ()),
        ("football.gml", "", "value", 12, ()),
        ("miserables.json", "", "group", 11, ()),
        (
            "Dataset1-Media-Example-EDGES.csv",
            "Dataset1-Media-Example-NODES.csv",
            "type.label",
            3,
            ("audience.size",),
        ),
    ],
)
def test_labels_and_features(shared_files, name, companion, label, classes, features):
    table = load(shared_files, name, companion).node_table
    assert (table.label, len(table.label_column.categories)) == (label, classes)
    assert table.features == features


@pytest.mark.parametrize("name", ["matrix.csv", "edges.xlsx", "miserables.json", "UC01.graphml"])
def test_the_choices_as_understood_give_the_same_reading(shared_files, name):
    file = Upload.from_path(shared_files / name)
    first = read_graph(file)
    again = read_graph(file, choices=first.choices)
    assert (again.choices, again.graph.node_ids) == (first.choices, first.graph.node_ids)


def test_stored_names_and_positions_are_used(shared_files):
    novel = load(shared_files, "Les Miserables.gexf")
    assert novel.node_names[0] == "Valjean"
    np.testing.assert_allclose(novel.positions[0], [-87.93029, 6.8120565])
    drawing = load(shared_files, "UC01.graphml")
    assert drawing.node_names[0] == "Start"
    assert drawing.positions[0, 1] > drawing.positions[1, 1], "yEd's y runs downwards"


def test_headerless_tables_of_cora(shared_data):
    graph = load(shared_data / "cora_linqs", "cora.cites", "cora.content")
    assert (graph.node_count, graph.edge_count) == (2708, 5429)
    assert [one.matrix.shape for one in graph.node_table.feature_columns] == [(2708, 1433)]
    assert len(graph.node_table.label_column.categories) == 7


def test_cora_ml_and_umls(shared_data):
    papers = load(shared_data / "cora_ml", "cora_ml.npz")
    assert (papers.node_count, papers.edge_count) == (2995, 8416)
    assert len(papers.node_table.column("features").names) == 2879
    facts = load(shared_data / "knowledge_graphs/UMLS", "train.txt")
    assert (facts.node_count, facts.edge_count, len(facts.edge_types.categories)) == (135, 5216, 46)


def test_mutag(shared_data):
    files = {path.name: path.read_bytes() for path in (shared_data / "tu/MUTAG/raw").iterdir()}
    graph = read_tu("MUTAG", files)
    assert (graph.graph_count, graph.node_count, graph.edge_count) == (188, 3371, 3721)
    assert len(graph.edge_types.categories) == 4
