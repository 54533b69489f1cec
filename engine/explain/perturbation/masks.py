"""What the methods that learn soft masks minimise."""

import torch
from torch import Tensor
from torch.nn import functional

from engine.explain.probe import Probe

NEARLY_WHOLE = 3.0
"""The logit that masks start from: 95%. At the usual 50%, a model that sums its messages sees
nothing like its data, and the search can end on a mask under which it predicts something else."""


def misfit(probe: Probe, outputs: Tensor) -> Tensor:
    """How far a masked input is from the explained class, or the intact value. Rows add up."""
    if probe.objective.kind == "regression":
        return (outputs - probe.intact).square().sum()
    if probe.objective.kind == "classes" and probe.rival is None:
        # The same as below, in a third of the operations.
        chosen = outputs.new_full(outputs.shape[:-1], probe.chosen, dtype=torch.int64)
        return functional.cross_entropy(outputs, chosen, reduction="sum")
    return -functional.logsigmoid(probe.quantity_of(outputs)).sum()


def blur_weight(progress: float) -> float:
    """The mask's mean entropy counts only in the second half of the training.

    From the start, it would push an edge that does not matter to whichever end it began nearer.
    """
    return max(0.0, 2 * progress - 1)


def doubts(probe: Probe, mask: Tensor, outputs: Tensor) -> tuple[str, ...]:
    """A note, if the finished mask on the edges says little about the prediction."""
    if len(mask) == 0 or probe.objective.kind == "regression":
        return ()
    if probe.quantity_of(outputs) < 0 < probe.quantity_of(probe.intact):
        return ("The search ended on a mask that loses the prediction. Do not rely on its scores.",)
    if probe.quantity_of(outputs) > 0 and mask.max() < 0.5:
        return ("The prediction holds with every edge faded out, so their order says little.",)
    return ()
