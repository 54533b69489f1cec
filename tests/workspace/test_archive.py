import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.graphs.datasets import load_dataset
from engine.models.declaration import ARCHITECTURES
from engine.training.predictor import Predictor
from engine.training.settings import default_task, refusal
from engine.workspace import archive
from tests.samples import quick_run, random_collection, random_graph

STORED = Path(__file__).parent / "format-1"


@pytest.fixture(scope="module")
def saved_run():
    return archive.to_bytes(quick_run(random_graph(), "gcn"))


def rewritten(content, name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for entry in old.namelist():
            kept = old.read(entry)
            new.writestr(entry, json.dumps(change(json.loads(kept))) if entry == name else kept)
    return buffer.getvalue()


@pytest.mark.parametrize("model", list(ARCHITECTURES), ids=lambda model: model.name)
def test_every_model_reopens_with_the_same_predictions(model):
    graphs = (random_graph(), random_collection(), load_dataset("nested-motifs"))
    graph = next(one for one in graphs if not refusal(one, model, default_task(one, model)))
    run = quick_run(graph, model.name, epochs=1)
    reopened = archive.load(archive.to_bytes(run))
    assert (reopened.settings, reopened.encoding) == (run.settings, run.encoding)
    assert (reopened.history, reopened.test) == (run.history, run.test)
    np.testing.assert_allclose(Predictor(reopened).predict_all(), run.predictions, atol=1e-5)


@pytest.mark.parametrize(
    "name", ["les-miserables", "southern-women", "nested-motifs", "ba-2motifs"]
)
def test_every_kind_of_graph_reopens_whole(name):
    graph = load_dataset(name)
    reopened = archive.load(archive.to_bytes(graph))
    assert archive.same_content(reopened, graph)
    assert (reopened.name, reopened.notes, reopened.source) == (
        graph.name,
        graph.notes,
        graph.source,
    )
    np.testing.assert_array_equal(reopened.positions, graph.positions)


@pytest.mark.parametrize("name", sorted(json.loads((STORED / "predictions.json").read_text())))
def test_format_1_runs_still_give_their_predictions(name):
    expected = json.loads((STORED / "predictions.json").read_text())[name]
    run = archive.load_run(STORED / f"{name}.hopscope")
    np.testing.assert_allclose(Predictor(run).predict_all()[:2], expected, atol=1e-4)


def test_a_format_1_drawing_still_opens():
    graph = archive.load(STORED / "drawing.hopscope")
    assert graph.node_ids == ("007", "NA", "<b>x</b>")
    assert graph.edges.T.tolist() == [[0, 1], [1, 2]]
    assert graph.weights.tolist() == [2.5, 1.0]
    assert graph.positions.tolist() == [[0, 0], [1, 0], [1, 1]]
    assert graph.node_table.label_column.texts == ["left", "", "right"]


def test_the_fingerprint_sees_edges_and_not_positions():
    graph = random_graph()
    assert archive.same_content(graph, replace(graph, positions=np.ones((graph.node_count, 2))))
    assert not archive.same_content(graph, graph.take_edges(np.arange(5)))


def test_a_newer_format_is_refused_by_name(saved_run):
    newer = rewritten(saved_run, "about.json", lambda about: about | {"version": 99})
    with pytest.raises(UserError, match="newer Hopscope"):
        archive.load(newer, "run.hopscope")


@pytest.mark.parametrize(
    "change",
    [{"best_epoch": "one"}, {"graph": None}, {"settings": {"record": "Popen"}}, {"extra": 1}],
)
def test_a_record_of_the_wrong_shape_is_refused(saved_run, change):
    with pytest.raises(UserError, match="damaged"):
        archive.load(rewritten(saved_run, "record.json", lambda record: record | change), "run")


def test_an_edge_to_a_missing_node_is_refused():
    graph = random_graph()
    with pytest.raises(UserError, match="damaged"):
        archive.load(archive.to_bytes(replace(graph, edges=graph.edges + 20)), "graph")


def test_an_oversized_file_is_refused_by_its_declared_size(saved_run, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(UserError, match="limit"):
        archive.load(saved_run, "run")


@given(share=st.floats(0, 0.99), byte=st.integers(0, 255), cut=st.booleans())
def test_damage_gives_the_same_run_or_a_message(saved_run, share, byte, cut):
    place = int(share * len(saved_run))
    damaged = saved_run[:place] + (b"" if cut else bytes([byte]) + saved_run[place + 1 :])
    try:
        run = archive.load(damaged, "run")
    except UserError:
        return
    assert run.test == archive.load(saved_run).test


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    path = tmp_path / "work.hopscope"
    archive.save(random_graph(nodes=10), path)

    def full_disk(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(UserError, match="No space left"):
        archive.save(random_graph(nodes=12), path)
    assert archive.load(path).node_count == 10
    assert list(tmp_path.iterdir()) == [path]


def test_the_hash_by_which_stored_work_is_found_stays_as_released():
    drawing = archive.load(STORED / "drawing.hopscope")
    assert archive.fingerprint(drawing).startswith("236803efd7e6c84f6f43d552")
