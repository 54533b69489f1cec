"""What the methods that learn soft masks minimise."""

from torch import Tensor
from torch.nn import functional

from engine.explain.probe import Probe


def misfit(probe: Probe, outputs: Tensor) -> Tensor:
    """How far a masked input is from the explained class, or from the intact value."""
    if probe.objective.kind == "regression":
        return (outputs - probe.intact).square().sum()
    return -functional.logsigmoid(probe.quantity_of(outputs))


def blur(logits: Tensor, progress: float) -> Tensor:
    """The mask's mean entropy, which counts only in the second half of the training.

    From the start, it would push an edge that does not matter to whichever end it began nearer.
    """
    entropy = functional.softplus(logits) - logits.sigmoid() * logits
    return max(0.0, 2 * progress - 1) * mean_or_zero(entropy)


def mean_or_zero(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)
