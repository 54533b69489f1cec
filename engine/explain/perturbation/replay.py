"""Records a step's kernels once, and then runs them alone, as a CUDA graph would.

On a small receptive field, most of a step goes on modules and on autograd's book-keeping.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

Result = TypeVar("Result")


class Replayed(Generic[Result]):
    """`step`, whose inputs change only in place, and whose course no value in them can alter.

    Each call overwrites the tensors that the one before returned.
    """

    def __init__(self, step: Callable[[], Result]) -> None:
        # The first run fills caches, whose making must not be recorded.
        step()
        with _Recorder() as recorder:
            self._result = step()
        self._kernels = recorder.kernels

    def __call__(self) -> Result:
        with torch.inference_mode():
            for kernel, places in self._kernels:
                made = kernel()
                if isinstance(places, Tensor):
                    places.copy_(made)
                elif places is not None:
                    for place, one in zip(places, made, strict=True):
                        if place is not None:
                            place.copy_(one)
        return self._result


class _Recorder(TorchDispatchMode):
    """Results stay where they were first put, so views of them need not be taken again."""

    def __init__(self) -> None:
        super().__init__()
        self.kernels: list[tuple[Callable[[], Any], Any]] = []

    def __torch_dispatch__(
        self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
    ) -> Any:
        kernel = partial(func, *args, **(kwargs or {}))
        result = kernel()
        if not func.is_view:
            self.kernels.append((kernel, None if func._schema.is_mutable else result))
        return result
