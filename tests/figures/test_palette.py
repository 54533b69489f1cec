from itertools import combinations

import numpy as np
import pytest

from engine.figures.palette import (
    DIVERGING,
    SEQUENTIAL,
    ByAmount,
    BySign,
    class_colours,
    scale_span,
)

# Viénot, Brettel and Mollon's projections of linear RGB for dichromats.
SIGHTS = {
    "normal": np.eye(3),
    "protan": [[0.11238, 0.88762, 0], [0.11238, 0.88762, 0], [0.00401, -0.00401, 1]],
    "deutan": [[0.29275, 0.70725, 0], [0.29275, 0.70725, 0], [-0.02234, 0.02234, 1]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def cielab(colour, sight="normal"):
    encoded = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(encoded > 0.04045, ((encoded + 0.055) / 1.055) ** 2.4, encoded / 12.92)
    x, y, z = np.cbrt(TO_XYZ @ (SIGHTS[sight] @ linear) / TO_XYZ.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("sight", SIGHTS)
def test_the_first_eight_classes_differ_for_colour_blind_readers(sight):
    for one, other in combinations(class_colours(8), 2):
        assert np.linalg.norm(cielab(one, sight) - cielab(other, sight)) > 15, (one, other)


def test_a_class_keeps_its_colour_as_classes_are_added():
    many = class_colours(32)
    assert len(set(many)) == 32
    assert class_colours(3) == many[:3]


@pytest.mark.parametrize(("theme", "sign"), [("light", -1), ("dark", 1)])
def test_ramps_move_away_from_the_background(theme, sign):
    def lightness(ramp):
        return sign * np.array([cielab(stop)[0] for stop in getattr(ramp, theme)])

    assert (np.diff(lightness(SEQUENTIAL)) > 0).all()
    assert np.sign(np.diff(lightness(DIVERGING))).tolist() == [-1, -1, 1, 1]


def test_signed_scales_centre_on_zero_and_are_shared_by_title():
    own = BySign("Score", np.array([0.5, np.nan, 1.0]))
    peers = [BySign("Score", np.array([-3.0, np.inf])), BySign("Other", np.array([9.0]))]
    assert scale_span(own, peers) == (-3, 3)
    assert scale_span(BySign("Score", own.values, limit=2), peers) == (-2, 2)


@pytest.mark.parametrize(
    ("values", "span"),
    [([2, 5], (2, 5)), ([4, 4], (0, 4)), ([-4], (-4, 0)), ([0], (0, 1)), ([np.nan], (0, 1))],
)
def test_a_sequential_scale_is_never_empty(values, span):
    assert scale_span(ByAmount("Amount", np.array(values, dtype=float)), []) == span
