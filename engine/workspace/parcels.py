"""A call and its result, each of which lets go of its content once it has been used.

An idle pebble worker holds its last call and result, which for a large graph is gigabytes.
"""

import pickle
from collections.abc import Callable
from typing import Any

import pyarrow


class _Result:
    """Arrives as the value itself."""

    def __init__(self, value: object) -> None:
        self._held = [pickle.dumps(value, pickle.HIGHEST_PROTOCOL)]

    def __reduce__(self) -> tuple[Callable[[bytes], Any], tuple[bytes]]:
        return pickle.loads, (self._held.pop(),)


class Parcel:
    def __init__(self, call: Callable[[], object]) -> None:
        self._held = [call]

    def __call__(self) -> _Result:
        result = _Result(self._held.pop()())
        # Arrow keeps for itself what reading a table has freed.
        pyarrow.default_memory_pool().release_unused()
        return result
