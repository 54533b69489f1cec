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

# torch's own bindings are quicker to call than a recorded operator, and spare a copy.
_WITH_OUT = frozenset({"add", "cat", "gather", "index_add", "index_select", "mm", "mul", "sigmoid"})
_IN_PLACE = frozenset({"add_", "addcmul_", "mul_", "scatter_add_"})
_CONSTANT = frozenset({"new_full", "new_ones", "new_zeros", "ones_like"})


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
        kwargs, name = kwargs or {}, func.overloadpacket.__name__
        result = func(*args, **kwargs)
        if name in _WITH_OUT:
            self.kernels.append((partial(getattr(torch, name), *args, **kwargs, out=result), None))
        elif name in _IN_PLACE:
            self.kernels.append((partial(getattr(Tensor, name), *args, **kwargs), None))
        elif name in _CONSTANT:
            self.kernels.append((partial(result.copy_, result.clone()), None))
        elif name == "constant_pad_nd" and result.dim() == 1 and args[1][0] == 0:
            shared = min(len(args[0]), len(result))
            self.kernels.append((partial(result.copy_, result.clone()), None))
            self.kernels.append((partial(result[:shared].copy_, args[0][:shared]), None))
        elif not func.is_view:
            places = None if func._schema.is_mutable else result
            self.kernels.append((partial(func, *args, **kwargs), places))
        return result
