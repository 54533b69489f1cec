"""Gradient methods against a dense GCN, written out."""

import numpy as np
import pytest
import torch

from engine.models.sparse import to_dense
from engine.training.inputs import Inputs
from tests.explain.cases import CLASSICS, ask, on_numbers, probe_of, trained
from tests.samples import CPU, dense_adjacency


class DenseGCN:
    """The log-odds at the target, from a scale on each entry of A and from the features."""

    def __init__(self, predictor, found):
        graph, self.found = predictor.graph, found
        looped = torch.tensor(dense_adjacency(graph) + np.eye(graph.node_count)).float()
        self.matrix = looped / (looped.sum(0) * looped.sum(1, keepdim=True)).sqrt()
        self.features = to_dense(Inputs.encode(graph, predictor.run.encoding, CPU).features)
        self.convs = [block.layer.conv for block in predictor.network().blocks]
        self.chosen = predictor.run.objective.names.index(found.class_name)
        self.node = graph.node_row(found.question.target.node)
        self.ends = graph.edges[:, found.edge_rows]

    def gradients(self, edge_share=1.0, feature_share=1.0):
        scale = torch.full_like(self.matrix, edge_share).fill_diagonal_(1).requires_grad_()
        features = (feature_share * self.features).requires_grad_()
        first, second = self.convs
        self.hidden = ((scale * self.matrix) @ first.lin(features) + first.bias).relu()
        logits = ((scale * self.matrix) @ second.lin(self.hidden) + second.bias)[self.node]
        chance = logits.softmax(dim=0)[self.chosen]
        of_scale, of_features, self.of_hidden = torch.autograd.grad(
            chance.logit(), [scale, features, self.hidden]
        )
        source, target = self.ends
        return torch.column_stack([of_scale[target, source], of_scale[source, target]]), of_features


def test_input_x_gradient_and_saliency():
    predictor = trained("gcn")
    signed, sizes = ask(predictor, "input-x-gradient"), ask(predictor, "saliency")
    dense = DenseGCN(predictor, signed)
    directions, of_features = dense.gradients()
    products = of_features * dense.features
    np.testing.assert_allclose(signed.edge_directions, directions, atol=1e-5)
    np.testing.assert_allclose(signed.node_scores, products.sum(1)[signed.node_rows], atol=1e-5)
    np.testing.assert_allclose(signed.feature_scores, products.sum(0), atol=1e-5)
    np.testing.assert_allclose(sizes.edge_scores, directions.abs().sum(1), atol=1e-5)
    np.testing.assert_allclose(sizes.feature_scores, of_features.abs().sum(0), atol=1e-5)


@pytest.mark.parametrize("model", CLASSICS)
def test_the_gradient_flows_back_from_the_target_and_its_layers_add_up(model):
    found = ask(trained(model), "input-x-gradient")
    top, bottom, _ = found.frames
    assert set(top.flow.from_rows) == {trained(model).graph.node_row(found.question.target.node)}
    assert len(set(bottom.flow.from_rows)) > 1
    np.testing.assert_allclose(bottom.edge_scores, found.edge_scores, atol=1e-6)


def test_grad_cam():
    predictor = trained("gcn")
    found = ask(predictor, "grad-cam")
    dense = DenseGCN(predictor, found)
    dense.gradients()
    reached = dense.matrix[dense.node] > 0
    expected = reached * (dense.hidden.detach() @ dense.of_hidden[reached].mean(dim=0))
    np.testing.assert_allclose(found.node_scores, expected[found.node_rows], atol=1e-5)


def test_integrated_gradients_match_a_riemann_sum():
    predictor = trained("gcn")
    found = ask(predictor, "integrated-gradients", steps=400)
    dense, shares = DenseGCN(predictor, found), (np.arange(200) + 0.5) / 200
    edges = sum(dense.gradients(edge_share=share)[0] for share in shares) / 200
    features = sum(dense.gradients(feature_share=share)[1] for share in shares) / 200
    np.testing.assert_allclose(found.edge_directions, edges, atol=1e-3)
    np.testing.assert_allclose(found.feature_scores, (features * dense.features).sum(0), atol=1e-3)


@pytest.mark.parametrize("task", ["node", "link", "edge", "graph", "number"])
def test_integrated_gradients_are_complete(task):
    predictor = on_numbers("gin") if task == "number" else trained("gin", task)
    found, probe = ask(predictor, "integrated-gradients", steps=400), probe_of(predictor)
    entries, edges = probe.whole_entries, probe.whole_edges
    whole = probe.quantity(entries, edges)
    for scores, empty in (
        (found.edge_scores, probe.quantity(entries, 0 * edges)),
        (found.node_scores, probe.quantity(0 * entries, edges)),
    ):
        assert scores.sum() == pytest.approx(float(whole - empty), rel=0.02, abs=1e-3)


def test_this_and_not_that_is_the_opposite_of_that_and_not_this():
    one, other = (
        ask(trained("gcn"), "input-x-gradient", class_name=own, versus=rival)
        for own, rival in ("ab", "ba")
    )
    assert one.edge_scores.any()
    np.testing.assert_allclose(one.edge_scores, -other.edge_scores, atol=1e-6)
