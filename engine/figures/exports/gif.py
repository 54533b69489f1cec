"""A GIF made a frame at a time, so that memory does not grow with the animation's length."""

from __future__ import annotations

from io import BytesIO

import numpy as np
import pandas as pd
from PIL import GifImagePlugin, Image
from pydantic import BaseModel, Field

from engine.errors import UserError

MOST_PIXELS = 2_000_000
_CLEAR = 255
_EXACT_COLOURS = 64
_LEAVE_IN_PLACE = 1
_TRAILER = b";"


class Placement(BaseModel):
    """Where a patch lies in the picture and in the sequence. The first is the whole picture."""

    left: int = Field(ge=0, lt=2**16)
    top: int = Field(ge=0, lt=2**16)
    milliseconds: int = Field(gt=0, lt=2**16 * 10)
    first: bool
    last: bool


def gif_piece(png: bytes, placement: Placement) -> bytes:
    """One frame, from a PNG that is clear wherever the frame before stays as it is.

    The pieces of all frames, joined in order, are a GIF that loops.
    """
    frame = _indexed(_read(png))
    pieces = GifImagePlugin.getdata(
        frame,
        (placement.left, placement.top),
        duration=placement.milliseconds,
        disposal=_LEAVE_IN_PLACE,
        transparency=None if placement.first else _CLEAR,
        include_color_table=True,
    )
    header = GifImagePlugin.getheader(frame, info={"loop": 0})[0] if placement.first else []
    return b"".join([*header, *pieces, _TRAILER if placement.last else b""])


def _read(png: bytes) -> Image.Image:
    try:
        image = Image.open(BytesIO(png), formats=["PNG"])
        if image.width * image.height > MOST_PIXELS:
            raise UserError(f"A frame can have {MOST_PIXELS:,} pixels at most.")
        return image.convert("RGBA")
    except (OSError, Image.DecompressionBombError) as error:
        raise UserError("A frame could not be read.") from error


def _indexed(patch: Image.Image) -> Image.Image:
    """With no dithering, and the commonest colours exact, so that flat areas never flicker."""
    which, packed = pd.factorize(np.asarray(patch).view(np.uint32).ravel())
    colours = packed.view(np.uint8).reshape(-1, 4)
    exact, rare = np.split(np.argsort(-np.bincount(which), kind="stable"), [_EXACT_COLOURS])
    slots, palette = np.empty(len(colours), np.uint8), colours[exact, :3].tobytes()
    slots[exact] = np.arange(len(exact))
    if len(rare):
        strip = Image.fromarray(colours[None, rare, :3])
        strip = strip.quantize(_CLEAR - _EXACT_COLOURS, Image.Quantize.MAXCOVERAGE)
        slots[rare] = _EXACT_COLOURS + np.asarray(strip)[0]
        palette += bytes(strip.getpalette() or ())
    slots[colours[:, 3] == 0] = _CLEAR
    frame = Image.frombytes("P", patch.size, slots[which].tobytes())
    frame.putpalette(palette.ljust(3 * 256, b"\0"))
    return frame
