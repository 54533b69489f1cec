"""Notes, on a CPU, the calls at which the host would wait for a GPU."""

import traceback
from contextlib import contextmanager

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

_TAGS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
_READS = {torch.Tensor.tolist, torch.Tensor.cpu}
_INDEXING = {"aten::index", "aten::index_put", "aten::index_put_"}


@contextmanager
def noting_waits():
    """Gives a list that gains the engine's line for each read of a value or of a result's size."""
    waits = []

    def note():
        frames = (frame for frame, _ in traceback.walk_stack(None))
        frame = next((one for one in frames if "engine" in one.f_code.co_filename), None)
        waits.append(frame and f"{frame.f_globals['__name__']}:{frame.f_lineno}")

    class Kernels(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            kwargs = kwargs or {}
            if func._schema.name in _INDEXING:
                if any(one is not None and one.dtype == torch.bool for one in args[1]):
                    note()
            elif _TAGS.intersection(func.tags) and kwargs.get("output_size") is None:
                note()
            return func(*args, **kwargs)

    class Reads(TorchFunctionMode):
        def __torch_function__(self, func, types, args=(), kwargs=None):
            if func in _READS:
                note()
            return func(*args, **(kwargs or {}))

    with Reads(), Kernels():
        yield waits
