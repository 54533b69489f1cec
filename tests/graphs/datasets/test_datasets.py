import json
import os
import pickle
import subprocess
import sys
from functools import cache
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from engine.graphs.datasets import DATASETS, load_dataset
from engine.graphs.record import Part
from engine.graphs.statistics import class_balance, homophily

loaded = cache(load_dataset)

# Graphs, nodes, edges, classes and feature columns, as published.
COUNTS = {
    "karate": (1, 34, 78, 2, 0),
    "les-miserables": (1, 77, 254, 5, 0),
    "communities": (1, 300, 1500, 4, 16),
    "ba-shapes": (1, 700, 2055, 4, 1),
    "ba-2motifs": (1000, 25000, 25500, 2, 1),
    "southern-women": (1, 18, 0, 2, 0),
    "cora": (1, 2708, 5278, 7, 1),
    "citeseer": (1, 3327, 4552, 6, 1),
    "cora-ml": (1, 2995, 8158, 7, 1),
    "texas": (1, 183, 325, 5, 1),
    "cornell": (1, 183, 298, 5, 1),
    "wisconsin": (1, 251, 515, 5, 1),
    "mutag": (188, 3371, 3721, 2, 1),
    "proteins": (1113, 43471, 81044, 2, 2),
    "mutagenicity": (4337, 131488, 133447, 2, 1),
    "esol": (1128, 14991, 15428, 0, 5),
    "bbbp": (2039, 49068, 52921, 2, 5),
    "umls": (1, 135, 6529, 0, 0),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts_are_the_published_ones(name, request, capfd):
    if DATASETS[name].downloads:
        request.getfixturevalue("shared_data")
    graph = loaded(name)
    sizes = (graph.graph_count, graph.node_count, graph.edge_count)
    assert (*sizes, len(class_balance(graph)), len(graph.node_table.features)) == COUNTS[name]
    assert (graph.dataset, graph.source, graph.weights) == (name, DATASETS[name].source, None)
    assert graph.members is None or graph.members.table.features == ()
    assert all(node == node.strip() for node in graph.node_ids)
    assert capfd.readouterr().out == ""


def test_listing_imports_nothing_heavy():
    code = (
        "import sys; from engine.graphs.datasets import DATASETS; print(len(list(DATASETS)), "
        "*{'torch', 'rdkit', 'sklearn', 'pandas'} & set(sys.modules))"
    )
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "25\n"


def test_cora_agrees_with_the_original_files(shared_data):
    cora = loaded("cora")
    assert np.bincount(cora.split)[1:].tolist() == [140, 500, 1000]
    rows = [
        line.split() for line in (shared_data / "cora_linqs/cora.content").read_text().splitlines()
    ]
    original = sorted((row[-1].replace("_", " "), row[1:-1].count("1")) for row in rows)
    word_counts = cora.node_table.column("words").matrix.sum(axis=1)
    assert sorted(zip(cora.node_table.label_column.texts, word_counts, strict=True)) == original


def test_citeseers_undescribed_papers_have_no_class(shared_data):
    assert (~loaded("citeseer").node_table.label_column.known).sum() == 15


def test_webkb_class_names_agree_across_universities(shared_data):
    def profile(name, kind):
        table = loaded(name).node_table
        words = table.column("words").matrix.toarray()
        return words[np.array(table.label_column.texts) == kind].mean(axis=0) - words.mean(axis=0)

    kinds = ["course", "student", "faculty", "project"]
    for name in ("texas", "cornell"):
        for kind in kinds:
            likeness = [
                np.corrcoef(profile(name, kind), profile("wisconsin", k))[0, 1] for k in kinds
            ]
            assert kinds[np.argmax(likeness)] == kind


def test_cora_ml_has_real_words(shared_data):
    table = loaded("cora-ml").node_table
    words = table.column("words")
    papers = words.matrix[:, [words.names.index("genetic")]].nonzero()[0]
    assert (np.array(table.label_column.texts)[papers] == "Genetic Algorithms").mean() > 0.8


def test_mutag_is_chemistry_with_no_ground_truth(shared_data):
    mutag = loaded("mutag")
    assert class_balance(mutag) == {"non-mutagenic": 63, "mutagenic": 125}
    assert "in motif" not in mutag.node_table.names + mutag.edge_table.names
    bonds = zip(np.array(mutag.node_names)[mutag.edges].T, mutag.edge_types.texts, strict=True)
    doubles = ["".join(sorted(ends)) for ends, order in bonds if order == "double"]
    assert doubles.count("NO") >= 188, "every molecule has a nitro group"
    lengths = np.linalg.norm(np.subtract(*mutag.positions[mutag.edges]), axis=1)
    assert np.median(lengths) == pytest.approx(1, abs=0.01)


def test_mutagenicitys_ground_truth_marks_nitro_and_amino_groups(shared_data):
    graph = loaded("mutagenicity")
    marked = graph.edges[:, graph.edge_table.column("in motif").values == 1]
    assert {"".join(sorted(ends)) for ends in np.array(graph.node_names)[marked].T} == {"NO", "HN"}
    classes = np.array(graph.members.table.label_column.texts)
    having = classes[np.unique(graph.members.of_node[marked])].tolist()
    assert (having.count("mutagen"), having.count("non-mutagen")) == (1015, 341)


def test_umls_keeps_relations_as_types_and_not_as_labels(shared_data):
    graph = loaded("umls")
    assert (graph.directed, len(graph.edge_types.categories)) == (True, 46)
    assert graph.edge_table.label is None


def test_features_alone_tell_about_three_in_five_communities():
    graph = loaded("communities")
    features = np.column_stack([column.values for column in graph.node_table.feature_columns])
    score = cross_val_score(LogisticRegression(), features, graph.node_table.label_column.codes)
    assert 0.55 < score.mean() < 0.65
    assert homophily(graph).observed == 0.85


def test_planted_motifs_follow_the_recipes():
    truth = loaded("ba-shapes").node_table.column("in motif").values
    assert np.flatnonzero(truth).tolist() == list(range(300, 700))
    assert class_balance(loaded("tree-cycles")) == {"base": 511, "cycle": 360}
    assert loaded("ba-2motifs").node_table.label is None


def test_a_nested_nodes_class_is_the_motif_inside_it():
    graph = loaded("nested-motifs")
    shapes = {
        "house": nx.house_graph(),
        "six-cycle": nx.cycle_graph(6),
        "grid": nx.grid_2d_graph(3, 3),
    }
    for node, kind in zip(graph.node_ids, graph.node_table.label_column.texts, strict=True):
        inside = nx.Graph(graph.inner.member(node).edges.T.tolist())
        assert len(inside) == 16
        assert nx.is_isomorphic(nx.k_core(inside, 2), shapes[kind])


def test_community_small_has_two_halves_and_one_bridge():
    graph = loaded("community-small")
    sizes = np.bincount(graph.members.of_node)
    assert (len(sizes), sizes.min(), sizes.max()) == (100, 12, 20)
    assert np.not_equal(*graph.node_table.column("community").codes[graph.edges]).sum() == 100


def test_a_digits_graph_redraws_its_image():
    from sklearn.datasets import load_digits

    digit, image = load_dataset("digits").member("42"), load_digits().images[42]
    drawn = np.zeros((8, 8))
    across, up = digit.positions.astype(int).T
    drawn[7 - up, across] = digit.node_table.column("ink").values
    assert np.array_equal(drawn, np.where(image >= 5, image, 0))


def test_benzene_truth_agrees_with_the_label():
    graph = load_dataset("nci-benzene")
    atoms = graph.node_table.column("in motif").values == 1
    bonds = graph.edge_table.column("in motif").values == 1
    has_ring = np.bincount(graph.members.of_node, atoms) >= 6
    assert has_ring.tolist() == [
        text == "benzene" for text in graph.members.table.label_column.texts
    ]
    assert set(np.array(graph.node_names)[atoms]) == {"C"}
    assert set(np.array(graph.edge_types.texts)[bonds]) == {"aromatic"}
    assert set(graph.edges[:, bonds].ravel()) == set(np.flatnonzero(atoms))


def provided_folder(name, tmp_path, monkeypatch):
    monkeypatch.setenv("HOPSCOPE_DATA", os.fspath(tmp_path))
    folder = tmp_path / DATASETS[name].files.folder
    folder.mkdir(parents=True)
    return folder


def test_pubmeds_layout(tmp_path, monkeypatch):
    folder = provided_folder("pubmed", tmp_path, monkeypatch)
    words = np.random.default_rng(0).random((520, 4)).astype(np.float32)
    classes = np.eye(3)[np.arange(520) % 3]
    test_rows = np.arange(519, 509, -1)
    for prefix, rows in {"": slice(6), "all": slice(510), "t": test_rows}.items():
        (folder / f"ind.pubmed.{prefix}x").write_bytes(pickle.dumps(sparse.csr_matrix(words[rows])))
        (folder / f"ind.pubmed.{prefix}y").write_bytes(pickle.dumps(classes[rows]))
    (folder / "ind.pubmed.graph").write_bytes(pickle.dumps({0: [519, 0], 519: [0]}))
    (folder / "ind.pubmed.test.index").write_text("".join(f"{row}\n" for row in test_rows))
    graph = load_dataset("pubmed")
    assert graph.edges.tolist() == [[0], [519]]
    assert np.array_equal(graph.node_table.column("words").matrix.toarray(), words)
    assert np.array_equal(graph.node_table.label_column.codes, np.arange(520) % 3)
    assert np.bincount(graph.split).tolist() == [4, 6, 500, 10]


def test_ppis_layout(tmp_path, monkeypatch):
    folder = provided_folder("ppi", tmp_path, monkeypatch)
    for part, tissues in {"train": [1, 2], "valid": [3], "test": [4]}.items():
        network = nx.disjoint_union_all([nx.path_graph(3)] * len(tissues))
        network.add_edge(0, 0)
        described = nx.node_link_data(network.to_directed(), edges="links")
        (folder / f"{part}_graph.json").write_text(json.dumps(described))
        np.save(folder / f"{part}_graph_id.npy", np.repeat(tissues, 3))
        np.save(folder / f"{part}_feats.npy", np.ones((len(network), 5)))
        np.save(folder / f"{part}_labels.npy", np.tile([1, 0, 1], (len(network), 1)))
    graph = load_dataset("ppi")
    assert graph.split.tolist() == [Part.TRAIN, Part.TRAIN, Part.VALIDATION, Part.TEST]
    assert graph.member("1").node_ids == ("0", "1", "2")
    assert graph.member("0").edges.tolist() == [[0, 1], [1, 2]]
    assert class_balance(graph) == {"function 0": 12, "function 1": 0, "function 2": 12}
