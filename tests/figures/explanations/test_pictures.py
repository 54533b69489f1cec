import csv
import io
from dataclasses import replace

import numpy as np
import pytest

from engine.explain.checks.verdict import assess
from engine.explain.declaration import EXPLAINERS
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.figures.explanations.names import say_reading
from engine.figures.explanations.playback import curve_scene, forming_scene
from engine.figures.explanations.report import Provenance, html_report
from engine.figures.explanations.scenes import FADED, Picture
from engine.figures.explanations.tables import export_frame
from engine.figures.palette import BySign
from engine.figures.payload import scene_payload
from engine.graphs.layout import with_positions
from engine.graphs.writers.spreadsheet import csv_bytes
from engine.training.predictor import Predictor
from engine.training.target import Target
from tests.samples import quick_run, random_graph

MARKUP, FORMULA = "<b>x</b>", "=1+1"
_SHORT = {"budget": 60, "steps": 4, "epochs": 2, "examples": 2}


@pytest.fixture(scope="module")
def predictor():
    graph = random_graph(edges=50)
    ids = (*graph.node_ids[:3], MARKUP, FORMULA, *graph.node_ids[5:])
    joined = np.hstack([graph.edges[:, :-1], [[3], [4]]])
    graph = replace(graph, name=MARKUP, node_ids=ids, edges=joined)
    return Predictor(quick_run(with_positions(graph), "gat"))


def pictured(predictor, method):
    options = tuple(one for one in _SHORT.items() if one[0] in EXPLAINERS[method].options.specs())
    explanation = explain(predictor, Question(Target(MARKUP), method, options=options))
    return Picture(predictor.graph, predictor.run.objective, explanation)


@pytest.mark.parametrize("method", [explainer.name for explainer in EXPLAINERS])
def test_every_method_plays_its_steps_and_ends_on_its_scores(predictor, method):
    picture = pictured(predictor, method)
    explanation, scene = picture.explanation, forming_scene(picture)
    steps = scene.animation.steps
    assert scene_payload(scene)
    assert b"<svg" in html_report(predictor.run, [(picture, None)], Provenance("0", "run"))
    if explanation.grown is not None:
        assert len(steps[-1].nodes.rows) == scene.graph.node_count
        return
    np.testing.assert_array_equal(steps[-1].edges.colour.values, explanation.edge_scores)
    assert isinstance(steps[-1].edges.colour, BySign) == explanation.signed
    assert sum(step.flow is not None for step in steps) == len(explanation.walks)
    assert any(step.pulses for step in steps) == any(frame.flow for frame in explanation.frames)


def test_the_deletion_curve_dims_the_edges_that_it_deleted(predictor):
    picture = pictured(predictor, "occlusion")
    trial = assess(predictor, picture.explanation).trial_of("edges")
    steps = curve_scene(picture, trial, inserting=False).animation.steps
    for step, size, reading in zip(steps, trial.sizes, trial.deletion.explained, strict=False):
        assert set(np.flatnonzero(step.edges.opacity == FADED)) == set(trial.order[:size])
        assert step.pins[0].text == say_reading(picture.objective, reading)


def test_users_text_stays_text_in_the_report_and_the_spreadsheet(predictor):
    picture = pictured(predictor, "occlusion")
    answers = [(picture, assess(predictor, picture.explanation))]
    report = html_report(predictor.run, answers, Provenance("abc123", "run")).decode()
    assert MARKUP not in report
    assert "&lt;b&gt;x&lt;/b&gt;" in report
    assert "abc123" in report
    assert not any(word in report for word in ("<script", "http:", "https:", "src="))
    rows = list(csv.DictReader(io.StringIO(csv_bytes(export_frame([picture])).decode("utf-8-sig"))))
    nodes = {row["id"]: float(row["score"]) for row in rows if row["part"] == "node"}
    explanation = picture.explanation
    expected = explanation.node_scores[explanation.node_ids.index(FORMULA)]
    assert nodes[f"'{FORMULA}"] == pytest.approx(expected)
