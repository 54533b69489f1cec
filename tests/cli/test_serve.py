import os
import sys

import pytest

from engine.workspace.limits import CLASSROOM_VARIABLE


@pytest.fixture
def serve(hopscope, monkeypatch):
    """Runs the command up to where it would listen."""
    monkeypatch.setattr("engine.cli.serve._check_address", lambda host, port: None)
    monkeypatch.setattr("engine.cli.serve.warm_context", lambda: None)
    monkeypatch.setattr("runpy.run_module", lambda *_, **__: None)
    monkeypatch.setenv(CLASSROOM_VARIABLE, "")
    return hopscope


def test_a_class_is_served_under_a_sub_path(serve):
    assert serve("--classroom", "--base-path", "/courses/gnn/").status == 0
    assert "--server.baseUrlPath=courses/gnn" in sys.argv
    assert os.environ[CLASSROOM_VARIABLE]


def test_flags_count_on_either_side_of_open(serve, monkeypatch):
    monkeypatch.setattr("engine.workspace.opening.offer_file", lambda path: None)
    assert serve("--port", 9000, "--no-browser", "open", "run", "--base-path", "gnn").status == 0
    expected = {"--server.port=9000", "--server.headless=true", "--server.baseUrlPath=gnn"}
    assert expected <= set(sys.argv)


def test_serving_every_address_needs_no_outside_look_up(serve):
    serve("--host", "0.0.0.0")
    assert any(flag.startswith("--browser.serverAddress=") for flag in sys.argv)


def test_a_whole_address_is_no_base_path(serve):
    assert "--base-path" in serve("--base-path", "https://example.org/gnn").err
