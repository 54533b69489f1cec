"""The short cuts of a training step give what torch's long way gives, and wait for no GPU."""

import weakref

import pytest
import torch
from torch import nn

from engine.errors import UserError
from engine.models.sparse import store_for_sparse_input
from engine.training import loop, supervised
from engine.training.optimisers import Adam
from tests.samples import quick_run, random_collection
from tests.training.graphs import blocks, same_weights, with_every_part
from tests.training.waits import noting_waits

BLOCKS, COLLECTION = blocks(nodes=30), random_collection(graphs=12)
WITH_PARTS = with_every_part(BLOCKS)
ON_NODES = ("cheb", "cgnn", "spectral", "mpnn", "graphnet", "weave", "rgcn", "hgnn", "dgi")
ON_BOTH = ("mlp", "gcn", "gat", "gatv2", "sage", "gin", "transformer")


@pytest.mark.parametrize("decoupled", [False, True])
def test_adam_takes_torchs_steps_also_on_weights_stored_by_column(decoupled):
    torch.manual_seed(0)
    ours, theirs, inputs = nn.Linear(70, 3), nn.Linear(70, 3), torch.randn(9, 70)
    theirs.load_state_dict(ours.state_dict())
    store_for_sparse_input(ours, 70)
    assert ours.weight.t().is_contiguous()
    reference = torch.optim.AdamW if decoupled else torch.optim.Adam
    for network, optimiser in (
        (ours, Adam([(list(ours.parameters()), 0.1)], 0.05, decoupled)),
        (theirs, reference(theirs.parameters(), 0.05, weight_decay=0.1)),
    ):
        for _ in range(5):
            optimiser.zero_grad()
            network(inputs).square().sum().backward()
            optimiser.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_waits_are_noticed():
    values = torch.arange(4.0)
    with noting_waits() as waits:
        float(values.sum()), values.tolist(), values[values > 1], values.unique(), values + 1
    assert len(waits) == 4


@pytest.mark.parametrize(
    ("model", "task"),
    [
        *((model, "node") for model in ON_NODES + ON_BOTH),
        *((model, "graph") for model in ON_BOTH),
        *(("gcn", task) for task in ("edge", "link", "cluster")),
    ],
)
def test_an_epoch_after_the_first_waits_for_nothing(model, task, monkeypatch):
    run_epoch, by_epoch = loop._run_epoch, []

    def watched(*arguments):
        if not by_epoch:
            by_epoch.append("fills the caches")
            return run_epoch(*arguments)
        with noting_waits() as waits:
            by_epoch.append(waits)
            return run_epoch(*arguments)

    monkeypatch.setattr(loop, "_run_epoch", watched)
    quick_run(COLLECTION if task == "graph" else WITH_PARTS, model, task, epochs=2)
    assert by_epoch[1] == []


def test_running_ahead_as_on_a_gpu_changes_no_result(monkeypatch):
    options = {"epochs": 60, "patience": 3, "learning_rate": 0.3}
    in_step = quick_run(BLOCKS, "gcn", "node", **options)
    assert len(in_step.history) < 60
    monkeypatch.setitem(loop._EPOCHS_UNREAD, "cpu", len(in_step.history) + 4)
    ahead = quick_run(BLOCKS, "gcn", "node", **options)
    assert ahead.history == in_step.history
    assert same_weights(ahead, in_step)


def test_a_full_gpu_gives_a_message_and_frees_its_tensors_for_the_next_job(monkeypatch):
    held = []

    def fill_the_card(*_):
        tensor = torch.zeros(3)
        held.append(weakref.ref(tensor))
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    with monkeypatch.context() as patch:
        patch.setattr(supervised.SupervisedExperiment, "evaluate", fill_the_card)
        with pytest.raises(UserError, match=r"GPU ran out of memory.*device cpu") as refused:
            quick_run(BLOCKS, "gcn", "node")
    assert refused.value is not None
    assert held[0]() is None
    assert quick_run(BLOCKS, "gcn", "node").test
