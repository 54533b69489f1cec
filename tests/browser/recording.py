"""Films a page as Chromium paints it, into a GIF."""

import base64
import io
from bisect import bisect_right
from contextlib import contextmanager

import numpy as np
from PIL import Image

FRAME_SECONDS = 0.1
SIZE = (1024, 576)
_LAST_FRAME_MS = 2500


@contextmanager
def recording(page, path):
    session, painted = page.context.new_cdp_session(page), []

    def keep(frame):
        painted.append((frame["metadata"]["timestamp"], frame["data"]))
        session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "png"})
    yield
    session.send("Page.stopScreencast")
    times = [time for time, _ in painted]
    ticks = np.arange(times[0], times[-1] + FRAME_SECONDS, FRAME_SECONDS)
    _save([_picture(painted[bisect_right(times, tick) - 1][1]) for tick in ticks], path)


def _picture(encoded):
    picture = Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB")
    return picture.resize(SIZE, Image.Resampling.LANCZOS)


def _save(frames, path):
    """With one palette, so that only what moves is stored again."""
    samples = Image.fromarray(np.vstack(frames[:: len(frames) // 10]))
    palette = samples.quantize(255, Image.Quantize.MEDIANCUT, kmeans=2)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [*[round(1000 * FRAME_SECONDS)] * len(rest), _LAST_FRAME_MS]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)
