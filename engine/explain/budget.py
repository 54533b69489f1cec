"""How many forward passes a slow method may take. It counts work, and reads no clock."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from engine.explain.deletion import outputs_keeping
from engine.explain.probe import Probe
from engine.options import Options, option

_SECONDS = 12.0
_FEWEST_PASSES = 16
# Rough costs on one core.
_SECONDS_A_CALL = 5e-6
_SECONDS_A_NUMBER = 2.5e-9
_SECONDS_A_PRODUCT = 1e-10
_SECONDS_AN_EIGENVECTOR_ENTRY = 2e-6
_PRODUCTS = (functional.linear, torch.matmul, Tensor.matmul, Tensor.__matmul__)


@dataclass(frozen=True)
class BudgetOptions(Options):
    budget: int = option(
        0, "Budget", "Forward passes. 0 allows about 20 seconds' worth.", low=0, high=1_000_000
    )

    def passes(self, probe: Probe, enough: int = 1_000_000) -> int:
        return self.budget or min(enough, affordable_passes(probe))


def affordable_passes(probe: Probe) -> int:
    """How many variants `outputs_keeping` gets through well within 20 seconds."""
    return max(_FEWEST_PASSES, int(_SECONDS / pass_seconds(probe, probe.copier.at_once)))


def pass_seconds(probe: Probe, at_once: int = 1) -> float:
    """An estimate for one variant, from the sizes of the tensors that its pass makes."""
    kept = probe.whole_edges.bool()[None]
    outputs_keeping(probe, kept)  # What is cached on a first pass must not count.
    with _Meter() as meter:
        outputs_keeping(probe, kept)
    options, nodes = probe.predictor.run.settings.options, len(probe.node_rows)
    # SciPy finds eigenvectors, out of the meter's sight.
    vectors = min(nodes, int(options.get("eigenvectors") or options.get("positions") or 0))
    unseen = _SECONDS_AN_EIGENVECTOR_ENTRY * nodes * (max(vectors, 32) if vectors else 0)
    return meter.seconds + meter.calls * _SECONDS_A_CALL / at_once + unseen


class _Meter(TorchFunctionMode):
    calls = 0
    seconds = 0.0

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        self.calls += 1
        first = result[0] if isinstance(result, tuple) and result else result
        if isinstance(first, Tensor) and not first._is_view():
            self.seconds += first.numel() * _SECONDS_A_NUMBER
            if func in _PRODUCTS:
                self.seconds += first.numel() * args[0].shape[-1] * _SECONDS_A_PRODUCT
            elif func is functional.embedding_bag:
                self.seconds += len(args[0]) * first.shape[-1] * 2 * _SECONDS_A_PRODUCT
        return result
