"""A continuous network's states through time, with what drives them."""

from __future__ import annotations

import numpy as np
import torch

from engine.errors import UserError
from engine.figures.animation import Animation, Arcs, Step
from engine.figures.messages.computation import Stage
from engine.figures.messages.field import Field
from engine.figures.messages.heat import listed
from engine.figures.messages.subject import Subject
from engine.figures.messages.view import View
from engine.figures.palette import BySign
from engine.figures.style import NodeStyle
from engine.figures.wire import numbers
from engine.graphs.arrays import Floats, Ints
from engine.models.architectures.cgnn import ContinuousLayer
from engine.models.quantities import as_array
from engine.models.tensors import ADDED
from engine.tracing.traffic import traffic_of

_MOST_FRAMES = 40
_SECONDS_IN_ALL = 7.0


def is_continuous(subject: Subject) -> bool:
    return any(isinstance(part, ContinuousLayer) for part in subject.network.modules())


def diffusion_view(subject: Subject, channel: int | None = None) -> View:
    """The first layer. The canvas shows one channel: by default the node's strongest at the end."""
    stage, rounds = next(iter(subject.visits.items()))
    layer, slot = stage.call.layer, rounds[0].slot
    assert isinstance(layer, ContinuousLayer)
    if layer.options.time == 0:
        raise UserError("With a time of 0, nothing diffuses. Train with a longer time.")
    # Each time step measures the slope twice: at its start, then halfway, which is the one it uses.
    states = [*(one.given for one in stage.passes[layer.messages][::2]), stage.call.result]
    times = np.linspace(0, layer.options.time, len(states))
    own = np.array([as_array(state[slot]) for state in states])
    if channel is None:
        channel = int(np.abs(own[-1]).argmax())
    frames = np.unique(np.linspace(0, len(states) - 1, _MOST_FRAMES).round().astype(int))
    field = Field(subject).focus
    slots = np.flatnonzero(np.isin(stage.rows, field))
    pulls = _pulls(stage, slot, channel)
    seconds = _SECONDS_IN_ALL / len(frames)
    steps = tuple(
        Step(
            f"Time {times[frame]:.3g} of {times[-1]:.3g}",
            seconds,
            NodeStyle(
                rows=stage.rows[slots],
                fill=BySign(f"State, channel {channel}", as_array(states[frame][slots, channel])),
            ),
            flow=pulls[max(frame - 1, 0)],
        )
        for frame in frames
    )
    panel = {
        "kind": "diffusion",
        "node": subject.party(subject.row),
        "neighbours": _neighbours(subject, stage, slot),
        "times": numbers(times, 8),
        "frames": frames,
        "channel": channel,
        "states": listed(own),
        "forces": [
            {"name": name, "values": listed(values)} for name, values in _forces(stage, slot)
        ],
    }
    return View(Animation(steps, backdrop=0.3), panel, field, rule=subject.rule, repaints=True)


def _forces(stage: Stage, slot: int) -> list[tuple[str, Floats]]:
    """Each part of the slope, halfway through each time step."""
    call = stage.call
    forces = {"neighbours’ pull": [one.aggregate[slot] for one in call.exchanges[1::2]]}
    for term in call.terms:
        if term.step % 2:
            forces.setdefault(term.title, []).append(term.values[slot])
    return [(name, np.array([as_array(row) for row in rows])) for name, rows in forces.items()]


def _arcs_into(stage: Stage, slot: int) -> Ints:
    source, target = stage.call.exchanges[0].edge_index.numpy()
    return np.flatnonzero((target == slot) & (stage.rows[source] != ADDED))


def _neighbours(subject: Subject, stage: Stage, slot: int) -> list[str]:
    senders = stage.call.exchanges[0].edge_index[0].numpy()[_arcs_into(stage, slot)]
    return [subject.graph.node_ids[row] for row in stage.rows[senders]]


def _pulls(stage: Stage, slot: int, channel: int) -> list[Arcs]:
    """On one scale for all times, so that the flow swells as the states do."""
    call, arcs = stage.call, _arcs_into(stage, slot)
    pulls = np.abs([as_array(one.messages[arcs, channel]) for one in call.exchanges[1::2]])
    traffic = traffic_of(call, call.exchanges[0], torch.from_numpy(arcs))
    strengths = 0.7 * pulls / (pulls.max(initial=0) or 1)
    return [
        Arcs(traffic.source_rows, traffic.target_rows, one, traffic.edge_rows) for one in strengths
    ]
