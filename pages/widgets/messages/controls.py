"""Chooses what the Messages page shows, and keeps the last few views."""

from engine.figures.messages.one_node import one_node
from engine.figures.messages.subject import Subject
from engine.figures.messages.view import View
from engine.workspace.applied import AppliedRun
from engine.workspace.desk import Desk
from pages.widgets.stage import member_picker


def chosen_view(desk: Desk, applied: AppliedRun) -> View:
    member_picker(desk)
    return one_node(Subject(applied.predictor, desk.node or "", desk.member))
