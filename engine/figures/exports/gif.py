"""A GIF made a frame at a time, so that memory does not grow with the animation's length."""

from __future__ import annotations

from io import BytesIO

from PIL import GifImagePlugin, Image, ImageOps
from pydantic import BaseModel, Field

from engine.errors import UserError

MOST_PIXELS = 2_000_000
_CLEAR = 255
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
    """With no dithering, which would make flat colours crawl."""
    frame = patch.convert("RGB").quantize(_CLEAR, Image.Quantize.MAXCOVERAGE)
    frame.putpalette(bytes(frame.getpalette() or ()).ljust(3 * 256, b"\0"))
    frame.paste(_CLEAR, mask=ImageOps.invert(patch.getchannel("A")).point(lambda clear: 255 * (clear > 127)))
    return frame
