"""Who counts as this machine's own user, and what a visitor is told of their job and their work."""

from types import SimpleNamespace

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from engine.workspace.allowance import Allowance
from engine.workspace.desk import Desk
from engine.workspace.limits import CLASSROOM_VARIABLE
from engine.workspace.queueing import FairQueue
from engine.workspace.workers import Job, Noticeboard
from pages.widgets.visitors import visitor
from tests.samples import random_graph

TOKEN = "t" * 43
DIRECT = {"Host": "localhost:8501", "Origin": "http://localhost:8501"}


def who(monkeypatch, headers, address="127.0.0.1", base_path=""):
    options = {"server.address": address, "server.baseUrlPath": base_path}
    request = SimpleNamespace(headers=DIRECT | headers, cookies={"hopscope_visitor": TOKEN})
    monkeypatch.setattr(st, "get_option", options.get)
    monkeypatch.setattr(st, "context", request)
    monkeypatch.setattr(st, "user", {})
    return visitor()


def test_a_browser_on_loopback_is_the_own_user_unless_the_server_is_for_others(monkeypatch):
    assert who(monkeypatch, {}) is None
    assert who(monkeypatch, {}, address="0.0.0.0") == TOKEN
    assert who(monkeypatch, {}, base_path="hopscope") == TOKEN
    monkeypatch.setenv(CLASSROOM_VARIABLE, "1")
    assert who(monkeypatch, {}) == TOKEN


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Forwarded-For": "127.0.0.1"},
        {"Origin": "http://localhost:8080"},
        {"Host": "example.org", "Origin": "https://example.org"},
    ],
)
def test_any_sign_of_a_proxy_makes_a_visitor(monkeypatch, headers):
    assert who(monkeypatch, headers) == TOKEN


def showing(call, **state):
    app = AppTest.from_string(
        f"import streamlit as st\nfrom pages.widgets import jobs, visitors\n{call}"
    )
    for name, value in state.items():
        app.session_state[name] = value
    return app.run()


def test_a_waiting_job_shows_its_place(tmp_path):
    queue = FairQueue(1)
    tickets = [queue.add(owner, lambda _: None, in_batch=True) for owner in "abc"]
    job = Job(tickets[-1], Noticeboard(tmp_path / "board"))
    app = showing("jobs.job_progress(st.session_state.job, 'Training')", job=job)
    for ticket, place in zip(
        tickets, (" · number 2 in the queue", " · next in the queue", ""), strict=True
    ):
        assert app.run().get("progress")[0].proto.text == f"Training{place}"
        ticket.set_result(None)


def test_unsaved_work_is_announced_until_it_is_saved(tmp_path):
    allowance = Allowance(tmp_path, 0.01, "No room.")
    desk = Desk(tmp_path, None, allowance)
    desk.open_graph(random_graph(), own=True)
    app = showing("visitors.unsaved_notice(st.session_state.desk)", desk=desk)
    assert "No room" in app.warning[0].value
    allowance.megabytes = 1
    assert not app.button[0].click().run().warning
    assert len(desk.library.entries()) == 1
