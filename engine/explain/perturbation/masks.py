"""What the methods that learn soft masks minimise."""

from torch import Tensor
from torch.nn import functional

from engine.explain.probe import Probe


def misfit(probe: Probe, outputs: Tensor) -> Tensor:
    """How far a masked input is from the explained class, or from the intact value."""
    if probe.objective.kind == "regression":
        return (outputs - probe.intact).square().sum()
    return -functional.logsigmoid(probe.quantity_of(outputs))


def mean_entropy(logits: Tensor) -> Tensor:
    return mean_or_zero(functional.softplus(logits) - logits.sigmoid() * logits)


def mean_or_zero(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)
