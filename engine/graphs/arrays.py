"""Names for the array types that records hold."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]


def freeze_arrays(record: object) -> None:
    """Make a record's arrays read-only, since records share them freely."""
    for value in vars(record).values():
        if isinstance(value, np.ndarray):
            value.flags.writeable = False
