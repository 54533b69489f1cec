import html
import re
import shlex

import pytest

from engine.graphs.datasets import load_dataset
from engine.workspace import archive
from tests.samples import quick_run


@pytest.fixture(scope="module")
def run_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs") / "my run.hopscope"
    archive.save(quick_run(load_dataset("karate"), "gcn", epochs=60), path)
    return path


def test_check_gives_a_verdict_with_its_evidence(ask, hopscope, run_file):
    asked = ("explain", run_file, "--target", 2)
    assert ask(*asked)["explanations"][0]["verdict"] is None
    (checked,) = ask(*asked, "--check")["explanations"]
    assert checked["verdict"] == "supported"
    test = checked["evidence"]["tests"]["edges"]
    assert test["p_value"] <= checked["evidence"]["level"]
    assert test["deletion"]["explained"][0] == pytest.approx(checked["prediction"])
    printed = hopscope(*asked, "--method", "random", "--check").out
    assert "Verdict: no-better-than-chance" in printed


def test_the_reports_command_gives_the_same_result(ask, run_file, monkeypatch):
    monkeypatch.chdir(run_file.parent)
    asked = ("explain", run_file, "--target", 8, "--method", "gnnexplainer", "--steps", 5)
    first = ask(*asked, "--seed", 4, "--check", "--report", "why.html", "--csv", "scores.csv")
    report = (run_file.parent / "why.html").read_text(encoding="utf-8")
    assert archive.fingerprint(load_dataset("karate")) in report
    command = shlex.split(html.unescape(re.search("<pre>(.*)</pre>", report)[1]))
    assert ask(*command[1:]) == first


def test_the_leaderboard_always_holds_distance(ask, hopscope, run_file):
    rows = ask("leaderboard", run_file, "--method", "occlusion", "--targets", 3)["leaderboard"]
    assert {row["method"] for row in rows} == {"occlusion", "distance"}
    assert all(row["auc"] is None and row["targets"] == 3 for row in rows)
    refused = hopscope("leaderboard", run_file, "--method", "attention")
    assert refused.status == 2
    assert "attention" in refused.err
