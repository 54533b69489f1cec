"""The server's share of the downloads. tests/browser/canvas/ opens the files."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageSequence
from pydantic import ValidationError

from engine.errors import UserError
from engine.figures.exports.drawing import Drawing
from engine.figures.exports.gif import Placement, gif_piece


def png(image):
    file = BytesIO()
    image.save(file, "PNG")
    return file.getvalue()


def placement(left=0, top=0, milliseconds=50, first=True, last=True):
    return Placement(left=left, top=top, milliseconds=milliseconds, first=first, last=last)


@pytest.mark.parametrize("seed", range(3))
def test_patches_join_into_a_looping_gif_whose_flat_areas_are_exact(seed):
    rng = np.random.default_rng(seed)
    whole = np.full((40, 60, 4), (18, 20, 28, 255), dtype=np.uint8)
    whole[:20, :, :3] = rng.integers(0, 60, size=(20, 60, 3))
    patch = np.zeros((10, 12, 4), dtype=np.uint8)
    patch[rng.random((10, 12)) < 0.5] = (0, 0, 0, 255) if seed else (235, 154, 26, 255)
    pieces = [
        gif_piece(png(Image.fromarray(whole)), placement(last=False)),
        gif_piece(png(Image.fromarray(patch)), placement(7, 25, 1500, first=False)),
    ]
    gif = Image.open(BytesIO(b"".join(pieces)))
    assert gif.info["loop"] == 0
    frames = [
        (np.asarray(frame.convert("RGBA"), dtype=int), frame.info["duration"])
        for frame in ImageSequence.Iterator(gif)
    ]
    (first, second), durations = zip(*frames, strict=True)
    assert durations == (50, 1500)
    assert (first[20:] == whole[20:]).all()
    assert np.abs(first - whole).max() <= 12
    first[25:35, 7:19] = np.where(patch[..., 3:] > 0, patch, first[25:35, 7:19])
    assert (second == first).all()


@pytest.mark.parametrize("body", [b"", b"GIF89a", png(Image.new("1", (2000, 2000)))], ids=len)
def test_a_frame_that_is_no_png_or_is_too_large_is_refused(body):
    with pytest.raises(UserError):
        gif_piece(body, placement())


@pytest.mark.parametrize(
    "change", [{"paper": "red; } </style>"}, {"legend": 'x" onerror="alert()'}]
)
def test_what_a_page_takes_unescaped_must_be_a_colour_or_an_image(change):
    plain = {"title": "", "paper": "#ffffff", "ink": "#000000", "nodes": [], "edges": []}
    Drawing(**plain)
    with pytest.raises(ValidationError):
        Drawing(**plain | change)
