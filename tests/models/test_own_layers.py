"""A user's layers that run on edges of the model's own making, which no hook can follow."""

import os
from unittest import mock

import pytest
import torch
from torch import nn
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GATConv, GCNConv

from engine.errors import UserError
from engine.explain.explain import explain
from engine.explain.result import Question
from engine.figures.attention.subject import Subject
from engine.tracing.trace import trace_node
from engine.training.predictor import Predictor
from engine.training.target import Target
from engine.workspace.adoption import adopt


class Rewired(nn.Module):
    """Attends along a ring through all nodes, and then convolves on the graph if asked to."""

    def __init__(self, convolves):
        super().__init__()
        self.first, self.second = GATConv(34, 4), GCNConv(4, 4) if convolves else None

    def forward(self, x, edge_index):
        nodes = torch.arange(len(x))
        hidden = self.first(x, torch.stack([nodes, nodes.roll(1)]))
        return hidden if self.second is None else self.second(hidden, edge_index)


@pytest.fixture(autouse=True)
def no_model_is_left_open():
    with mock.patch.dict(os.environ):
        yield


def opened(convolves):
    torch.manual_seed(0)
    return Predictor(adopt(Rewired(convolves), KarateClub()[0], "mine"))


def test_their_messages_are_not_taken_for_those_of_the_next_layer():
    (layer,) = trace_node(opened(convolves=True), Target("11")).layers
    assert layer.title == "Layer 1"
    assert sorted(message.source for message in layer.messages) == ["0", "11"]


@pytest.mark.parametrize("method", ["grad-cam", "attention"])
def test_a_method_that_reads_layers_says_when_none_can_be_followed(method):
    with pytest.raises(UserError, match="the graph's own edges"):
        explain(opened(convolves=False), Question(Target("11"), method))


def test_the_attention_page_says_so_too():
    with pytest.raises(UserError, match="the graph's own edges"):
        Subject.of(opened(convolves=True), None, "11")
