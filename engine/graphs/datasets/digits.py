"""scikit-learn's images of digits, as graphs of pixels."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from engine.graphs.datasets.declaration import Dataset
from engine.graphs.generators.declaration import numbered
from engine.graphs.record import Graph, Members, Source
from engine.graphs.table import Categories, Numbers, Table
from engine.options import Options, option

_SIDE = 8
_PIXELS = _SIDE * _SIDE


@dataclass(frozen=True)
class DigitOptions(Options):
    least_ink: int = option(
        5, "Least ink", "Paler pixels are left out; 0 keeps the whole grid.", low=0, high=12
    )


def _digits(options: DigitOptions) -> Graph:
    from sklearn.datasets import load_digits

    images, digits = load_digits(return_X_y=True)
    count = len(images)
    row, column = np.divmod(np.arange(_PIXELS), _SIDE)
    points = np.column_stack([column, _SIDE - 1 - row]).astype(float)
    touching = np.array(sorted(KDTree(points).query_pairs(1.5)))
    features = (
        Numbers("ink", images.ravel()),
        Numbers("x", np.tile(points[:, 0], count)),
        Numbers("y", np.tile(points[:, 1], count)),
    )
    table = Table((Categories("digit", digits, tuple(numbered(10))),), label="digit")
    whole = Graph.build(
        "Digits",
        numbered(_PIXELS) * count,
        touching + _PIXELS * np.arange(count)[:, None, None],
        node_table=Table(features, tuple(feature.name for feature in features)),
        positions=np.tile(points, (count, 1)),
        members=Members(tuple(numbered(count)), np.repeat(np.arange(count), _PIXELS), table),
        notes=(
            "A pixel is joined to the eight around it. Its ink runs from 0 to 16.",
            f"Pixels with less ink than {options.least_ink} are left out.",
        ),
    )
    return whole.take_nodes(np.flatnonzero(images.ravel() >= options.least_ink))


DIGITS = Dataset(
    "digits",
    "Digits",
    "1,797 handwritten digits, each a graph of its inked pixels: predict the digit.",
    Source(
        "Alpaydin and Kaynak (1998), from scikit-learn",
        "https://scikit-learn.org/stable/datasets/toy_dataset.html",
    ),
    _digits,
    options=DigitOptions(),
)
