import re
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest

from engine.figures.overview.charts import adjacency_chart, class_chart, degree_chart
from engine.figures.overview.facts import node_facts, say_features
from engine.figures.overview.gallery import Gallery
from engine.figures.overview.thumbnail import HEIGHT, WIDTH, thumbnail
from engine.figures.predictions import Predictions
from engine.graphs.datasets import load_dataset
from engine.graphs.readers import Upload, read_graph
from engine.graphs.record import Graph, Members
from engine.graphs.table import Categories, Table
from engine.training.run import Objective


def shapes(graph, tag):
    return ElementTree.fromstring(thumbnail(graph)).findall(f"{{*}}{tag}")


def test_degrees_and_adjacency_agree_with_networkx():
    graph, reference = load_dataset("karate"), nx.karate_club_graph()
    histogram = {
        degree: count for degree, count in enumerate(nx.degree_histogram(reference)) if count
    }
    columns = re.findall(r'"degree (\d+): (\d+) node.*?height:([\d.]+)%', degree_chart(graph))
    assert {int(degree): int(count) for degree, count, _ in columns} == histogram
    for _, count, height in columns:
        assert float(height) == pytest.approx(100 * int(count) / max(histogram.values()), abs=0.01)
    assert (adjacency_chart(graph).data[0].z == nx.to_numpy_array(reference, weight=None)).all()


def test_many_classes_share_a_bar_and_names_stay_text():
    chart = class_chart({f"<b>{size}</b>": size for size in range(1, 21)})
    rows = ElementTree.fromstring(chart)
    assert sum(int("".join(bar.itertext())) for bar in rows.iter("dd")) == 210
    first, *_, last = (name.text for name in rows.iter("dt"))
    assert (first, last) == ("<b>20</b>", "13 others")


def test_a_hub_puts_the_degrees_on_logarithmic_axes():
    star = Graph.build("star", map(str, range(102)), [(0, leaf) for leaf in range(1, 101)])
    points = re.findall(r"left:([\d.]+)%;bottom:([\d.]+)%", degree_chart(star))
    assert points == [("0.00", "100.00"), ("100.00", "0.00")]


def test_a_directed_node_tells_senders_from_receivers():
    graph = Graph.build("path", "abc", [(0, 1), (1, 2)], directed=True)
    assert node_facts(graph, "b") == [("receives from (1)", "a"), ("sends to (1)", "c")]


def test_the_features_sentence_counts_stored_ones_or_names_derived_ones():
    assert "16 features" in say_features(load_dataset("communities"))
    assert "has no features" in say_features(load_dataset("karate"))


def test_a_thumbnail_holds_every_node_and_edge():
    graph = load_dataset("karate")
    points = np.array(
        [[float(one.get(axis)) for axis in ("cx", "cy")] for one in shapes(graph, "circle")]
    )
    assert (len(points), len(shapes(graph, "path"))) == (34, 78)
    assert ((points > 0) & (points < (WIDTH, HEIGHT))).all()


def test_a_molecule_is_a_skeletal_formula_whose_symbols_stay_text():
    graph = read_graph(Upload.from_text("CC(=O)C#N")).graph
    assert [one.text for one in shapes(graph, "text")] == ["O", "N"]
    assert len(shapes(graph, "path")) == 1 + 2 + 1 + 3
    renamed = replace(graph, node_names=("<b>", *graph.node_names[1:]))
    assert shapes(renamed, "text")[0].text == "<b>"


def test_the_gallery_finds_wrong_predictions_by_class_name():
    label = Categories.from_texts("class", ["no", "yes", "", "yes"])
    members = Members(tuple("abcd"), np.arange(4), Table((label,), label="class"))
    values = np.array([[0.1, 0.9], [0.2, 0.8], [0.5, 0.5], [0.7, 0.3]])
    gallery = Gallery(members, Predictions("graph", Objective("classes", ("yes", "no")), values))
    (card,) = gallery.cards(gallery.shelves()["Wrong predictions"])
    assert (card.id, card.truth, card.prediction) == ("b", "yes", "no (80%)")
