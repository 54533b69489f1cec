import numpy as np
import pytest

EDGES = "source,target\n007,7\n7,NA\nNA,007\nNA,d\nd,e\ne,f\nf,d\n"
NODES = "id,size,team\n007,1.5,red\n7,2,red\nNA,1,red\nd,7,blue\ne,8.5,blue\nf,9,\n"


@pytest.fixture
def files(tmp_path):
    (tmp_path / "edges.csv").write_text(EDGES)
    (tmp_path / "nodes.csv").write_text(NODES)
    return tmp_path / "edges.csv", "--nodes", tmp_path / "nodes.csv"


@pytest.fixture
def run_file(ask, files, tmp_path):
    path = tmp_path / "run.hopscope"
    ask("train", *files, "--label", "team", "--model", "gcn", "--epochs", 40, "--out", path)
    return path


def test_list_names_everything(ask):
    listed = ask("list")
    assert {"karate", "cora", "mutag"} <= {one["name"] for one in listed["datasets"]}
    assert {one["name"] for one in listed["tasks"]} == {"node", "edge", "link", "graph", "cluster"}
    families = {one["name"]: one["family"] for one in listed["explainers"]}
    assert families["gnnexplainer"] == "perturbation"


def test_inspect_counts(ask, files):
    facts = ask("inspect", *files, "--label", "team")
    assert [facts[key] for key in ("graphs", "nodes", "edges", "classes")] == [1, 6, 7, 2]
    assert facts["feature_names"] == ["size"]
    assert "no features" in " ".join(ask("inspect", "karate")["notes"])


def test_train_takes_option_flags_and_exact_epochs(ask):
    result = ask("train", "--depth", 3, "karate", "--residual", "--epochs", 7, "--device", "cpu")
    assert (result["epochs"], result["device"]) == (7, "cpu")
    assert (result["options"]["depth"], result["options"]["residual"]) == (3, True)
    assert list(result["test"]) == ["accuracy", "macro_f1", "micro_f1"]
    assert [one["name"] for one in result["baselines"]] == ["features only", "majority class"]


def test_removing_edges_equals_a_file_without_them(ask, run_file, files):
    asked = ("predict", run_file, "--target", "NA", "--target", "f")
    intact = ask(*asked)["predictions"]
    assert [(one["target"], one["label"]) for one in intact] == [("NA", "red"), ("f", "blue")]
    what_if = ask(*asked, "--remove-edge", "d", "NA", "--remove-edge", "e", "f")["predictions"]
    files[0].write_text(EDGES.replace("NA,d\n", "").replace("e,f\n", ""))
    fresh = ask(*asked, "--data", *files)["predictions"]
    for before, after, expected in zip(intact, what_if, fresh, strict=True):
        assert after["probabilities"] == pytest.approx(expected["probabilities"], abs=1e-6)
        assert after["probabilities"] != before["probabilities"]


def test_trace_gives_gcn_coefficients_and_the_prediction(ask, run_file):
    first, last = ask("trace", run_file, "--target", "007")["layers"]
    coefficients = {one["source"]: one["coefficients"][0] for one in first["messages"]}
    assert coefficients == pytest.approx({"007": 1 / 3, "7": 1 / 3, "NA": 12**-0.5})
    total = np.sum([one["value"] for one in first["messages"]], axis=0)
    np.testing.assert_allclose(total, first["aggregate"], atol=1e-5)
    (prediction,) = ask("predict", run_file, "--target", "007")["predictions"]
    odds = np.exp(last["output"])
    np.testing.assert_allclose(
        odds / odds.sum(), list(prediction["probabilities"].values()), atol=1e-5
    )


def test_explain_uses_the_users_names_and_repeats_with_a_seed(ask, run_file):
    asked = ("explain", run_file, "--target", "007", "--method", "gnnexplainer", "--seed", 3)
    (explanation,) = ask(*asked)["explanations"]
    pairs = [(edge["source"], edge["target"]) for edge in explanation["edges"]]
    assert sorted(pairs) == [("007", "7"), ("7", "NA"), ("NA", "007"), ("NA", "d")]
    assert [feature["name"] for feature in explanation["features"]] == ["size"]
    assert ask(*asked)["explanations"] == [explanation]


def test_a_collection_is_predicted_by_graph_and_traced_by_node(ask, shared_data, tmp_path):
    path = tmp_path / "mutag"
    ask("train", "mutag", "--model", "gin", "--epochs", 2, "--out", path)
    (prediction,) = ask("predict", path, "--target", 5)["predictions"]
    assert sum(prediction["probabilities"].values()) == pytest.approx(1)
    assert ask("trace", path, "--graph", 5, "--target", 0)["layers"][0]["messages"]


def test_a_trace_says_what_it_leaves_out(ask, tmp_path):
    ask("train", "karate", "--model", "hgnn", "--epochs", 1, "--out", tmp_path / "run")
    (note,) = ask("trace", tmp_path / "run", "--target", 1)["notes"]
    assert "stands for the hyperedge" in note


def test_a_link_is_named_by_its_two_ends(ask, tmp_path):
    path = tmp_path / "links"
    assert list(ask("train", "karate", "--model", "gae", "--epochs", 5, "--out", path)["test"]) == [
        "auc",
        "ap",
    ]
    predictions = ask("predict", path, "--link", 0, 33, "--link", 33, 0)["predictions"]
    assert predictions[0]["probabilities"] == pytest.approx(predictions[1]["probabilities"])


def test_compare_lists_the_models_asked_for(ask):
    result = ask(
        "compare", "karate", "--model", "gcn", "sage", "--model", "gin", "--seeds", 2, "--epochs", 3
    )
    assert sorted(one["model"] for one in result["results"]) == ["gcn", "gin", "sage"]
    assert all(one["mean"] == pytest.approx(np.mean(one["scores"])) for one in result["results"])
    assert result["baseline"]["model"] == "mlp"


def test_tables_are_readable(hopscope, run_file):
    for words, expected in [
        (("list",), "karate"),
        (("options", "gat"), "--heads"),
        (("inspect", "karate"), "Mr. Hi"),
        (("train", "karate", "--epochs", 2), "majority class"),
        (("predict", run_file, "--target", "f"), "blue"),
        (("trace", run_file, "--target", "f"), "aggregate"),
        (("explain", run_file, "--target", "f"), "size"),
    ]:
        result = hopscope(*words)
        assert (result.status, expected in result.out) == (0, True), result


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("train", "nowhere.csv"), "neither a file nor a data set"),
        (("train", "karate", "--model", "gnn"), "no model 'gnn'"),
        (("train", "karate", "--depth", 99), "from 1 to 32"),
        (("train", "karate", "--colour", "red"), "no option 'colour'"),
        (("train", "karate", "--label", "age"), "'age'"),
        (("train", "karate", "--device", "tpu"), "no device 'tpu'"),
        (("train", "karate", "--learning-rate", 1000), "diverged"),
        (("predict", "nowhere", "--target", 0), "no file"),
        (("open", "nowhere.hopscope"), "no file"),
    ],
)
def test_bad_input_exits_with_status_2_and_its_cause(hopscope, words, cause):
    result = hopscope(*words)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


@pytest.mark.parametrize(
    ("edges", "nodes", "cause"),
    [
        ("", NODES, "empty"),
        (EDGES, NODES.replace("blue", "red"), "one class"),
        (EDGES, NODES.replace("team", "side"), "'team'"),
    ],
)
def test_a_bad_file_names_its_cause(hopscope, files, edges, nodes, cause):
    files[0].write_text(edges)
    files[2].write_text(nodes)
    result = hopscope("train", *files, "--label", "team")
    assert (result.status, cause in result.err) == (2, True), result


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--target", "07"), "no node '07'"),
        (("--target", "7", "--remove-edge", "7", "f"), "no edge"),
        (("--target", "7", "--remove-edge", "7"), "two node ids"),
        ((), "--target"),
    ],
)
def test_a_bad_target_names_its_cause(hopscope, run_file, words, cause):
    result = hopscope("predict", run_file, *words)
    assert (result.status, cause in result.err) == (2, True), result
