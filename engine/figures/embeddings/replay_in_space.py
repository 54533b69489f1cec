"""A layer's 3-D map through training: a chart that plays in the browser, and can be turned."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from plotly import graph_objects as go

from engine.figures.charts import ACCENT, QUIET
from engine.figures.clouds import cloud, marker_colours
from engine.figures.embeddings.replay import Frame
from engine.figures.scene import Scene
from engine.figures.wire import Json
from engine.graphs.arrays import Floats, Ints

_MILLISECONDS_A_FRAME = 800
_MOST_TWEENS = 8
_POINTS_A_FRAME = 8000
"""Plotly does not tween in 3-D, so pictures between the frames are sent, as many as this allows."""
_REACH = 0.52
_EYE = {"x": 1.0, "y": 1.0, "z": 0.55}


def replay_chart(scene: Scene, rows: Ints, frames: Sequence[Frame]) -> go.Figure:
    """It opens on the last frame. A picture named by a whole number is that frame itself."""
    figure = cloud(scene, rows, frames[-1].points, ("", "", ""))
    tweens = int(np.clip(_POINTS_A_FRAME // len(rows), 1, _MOST_TWEENS))
    pictures = []
    for index, frame in enumerate(frames):
        for share in np.arange(1, tweens) / tweens if index else ():
            points = (1 - share) * frames[index - 1].points + share * frame.points
            pictures.append(_picture(f"{index - 1 + share:.2f}", points))
        marker = marker_colours(frame.fill or scene.nodes.fill, rows)
        pictures.append(_picture(str(index), frame.points, marker=marker))
    figure.frames = pictures
    fixed = {"range": [-_REACH, _REACH], "autorange": False}
    return figure.update_layout(
        margin_b=70,
        scene={f"{axis}axis": fixed for axis in "xyz"} | {"camera_eye": _EYE},
        updatemenus=[_buttons([one["name"] for one in pictures], _MILLISECONDS_A_FRAME / tweens)],
        sliders=[_slider(frames)],
    )


def _picture(name: str, points: Floats, **look: object) -> Json:
    coordinates = dict(zip("xyz", points.T.astype(np.float32), strict=True))
    return {"name": name, "data": [{"type": "scatter3d", **coordinates, **look}], "traces": [0]}


def _going_to(names: Sequence[str | None], label: str, milliseconds: float = 0) -> Json:
    timing = {"frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}}
    return {"label": label, "method": "animate", "args": [names, timing | {"mode": "immediate"}]}


def _buttons(names: Sequence[str], milliseconds: float) -> Json:
    return {
        "type": "buttons",
        "direction": "left",
        "showactive": False,
        "buttons": [_going_to(names, "Play", milliseconds), _going_to([None], "Pause")],
        "bordercolor": QUIET,
        "font": {"color": ACCENT},
        "x": 0,
        "xanchor": "left",
        "y": -0.05,
        "yanchor": "top",
    }


def _slider(frames: Sequence[Frame]) -> Json:
    return {
        "steps": [_going_to([str(index)], one.caption) for index, one in enumerate(frames)],
        "active": len(frames) - 1,
        # Each step's caption is too long for a tick, so only the current one shows.
        "font": {"color": "rgba(0,0,0,0)", "size": 1},
        "currentvalue": {"font": {"color": ACCENT, "size": 14}, "offset": 6},
        "bgcolor": QUIET,
        "borderwidth": 0,
        "ticklen": 0,
        "x": 0.27,
        "len": 0.72,
        "y": 0,
        "pad": {"t": 4},
    }
