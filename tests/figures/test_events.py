import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import UserError
from engine.figures.events import Find, Gesture, Inbox, Open, read_action
from engine.figures.scene import Selection
from engine.graphs.edits import AddEdge, AddNode
from engine.graphs.record import Graph

ADD_AND_SELECT = [
    {"type": "select", "nodes": ["b"], "edges": []},
    {"type": "add-node", "id": "b", "point": [1, 2.5]},
    {"type": "add-edge", "source": "a", "target": "b"},
]


class Interrupted(BaseException):
    pass


def opening(inbox, *revisions):
    actions = [{"revision": one, "events": [{"type": "open", "id": str(one)}]} for one in revisions]
    return {"token": inbox.token, "actions": actions}


def test_the_edits_of_an_action_come_first_and_together():
    edits = (AddNode("b", 1.0, 2.5), AddEdge("a", "b"))
    assert read_action(ADD_AND_SELECT) == [Gesture(edits), Selection(("b",))]


@pytest.mark.parametrize(
    "raw",
    [
        None,
        {"type": "unknown"},
        {"type": "add-node", "id": "a", "point": [0, float("nan")]},
        {"type": "add-node", "id": "a", "point": [0, 10**400]},
        {"type": "add-node", "id": 7, "point": [0, 0]},
        {"type": "move", "ids": ["a", "b"], "points": [[0, 0]]},
        {"type": "delete-edges", "ids": [True]},
        {"type": "delete-edges", "ids": [2**70]},
        {"type": "delete-nodes", "ids": "abc"},
        {"type": "rename", "id": "a", "name": "x" * 201},
    ],
)
def test_a_malformed_event_is_refused(raw):
    with pytest.raises(UserError):
        read_action([raw])


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3))))
def test_each_action_arrives_once_however_messages_overlap(schedule):
    inbox, seen, made = Inbox(Interrupted), [], 0
    for new, behind in schedule:
        made += new
        oldest = max(1, inbox.acknowledged + 1 - behind)
        inbox.deliver(opening(inbox, *range(oldest, made + 1)), seen.append)
        assert inbox.acknowledged == made
    assert seen == [Open(str(revision)) for revision in range(1, made + 1)]


def test_a_message_to_an_earlier_server_is_ignored():
    inbox, seen = Inbox(Interrupted), []
    inbox.deliver(opening(Inbox(Interrupted), 1), seen.append)
    assert (seen, inbox.acknowledged) == ([], 0)


def test_a_refusal_is_kept_and_later_actions_go_on():
    inbox, seen = Inbox(Interrupted), []

    def handle(event):
        if event == Open("1"):
            raise UserError("No.")
        seen.append(event)

    inbox.deliver(opening(inbox, 1, 2), handle)
    assert (inbox.refused, inbox.refusal, inbox.acknowledged, seen) == (1, "No.", 2, [Open("2")])


def test_a_fault_does_not_block_the_queue():
    inbox = Inbox(Interrupted)
    with pytest.raises(ZeroDivisionError):
        inbox.deliver(opening(inbox, 1), lambda event: 1 / 0)
    assert inbox.acknowledged == 1


def test_an_interrupted_action_resumes_without_repeating_its_edits():
    inbox, seen = Inbox(Interrupted), []
    message = {"token": inbox.token, "actions": [{"revision": 1, "events": ADD_AND_SELECT}]}

    def until_the_selection(event):
        if isinstance(event, Selection):
            raise Interrupted
        seen.append(event)

    with pytest.raises(Interrupted):
        inbox.deliver(message, until_the_selection)
    inbox.deliver(message, seen.append)
    assert seen == read_action(ADD_AND_SELECT)


def test_a_search_prefers_the_id_and_then_takes_a_name_in_any_case():
    graph = Graph.build("people", ["7", "007"], [], node_names=("007", "Bond"))
    assert [Find(text).node_id(graph) for text in ("007", "bond")] == ["007", "007"]
    with pytest.raises(UserError, match="No node has the id or name 'M'"):
        Find("M").node_id(graph)
