"""A Lanczos layer's short and long scales, apart: whom each one hears, and what it adds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from engine.figures.animation import Animation, Step
from engine.figures.messages.computation import Stage
from engine.figures.messages.subject import Subject
from engine.figures.messages.table import Page, Row, table_panel
from engine.figures.messages.view import View
from engine.figures.palette import BySign
from engine.figures.style import NodeStyle
from engine.figures.text import written
from engine.graphs.arrays import Floats
from engine.graphs.readers.reading import counted
from engine.models.architectures.lanczos import LanczosLayer
from engine.models.quantities import as_array

_FAINT = 1e-3
"""A weight below this share of the largest is left unlit."""
_MOST_TIED = 200


@dataclass(frozen=True, eq=False)
class _Scale:
    kind: str
    power: int
    footprint: Floats
    """The weight with which the node hears each node at this scale."""
    added: Floats


def has_scales(subject: Subject) -> bool:
    return any(isinstance(part, LanczosLayer) for part in subject.network.modules())


def scales_view(subject: Subject) -> View:
    steps: list[Step] = []
    pages: list[Page] = []
    cues: list[int] = []
    for stage, rounds in subject.shown_visits.items():
        layer, slot = stage.call.layer, rounds[0].slot
        assert isinstance(layer, LanczosLayer)
        rows = []
        for scales in (list(_short(stage, layer, slot)), list(_long(stage, layer, slot))):
            for scale in scales:
                step, ids = _step(subject, stage, scale)
                rows.append(
                    _row(f"{scale.kind} {scale.power}", scale.added, ids=ids, step=len(steps))
                )
                steps.append(step)
                cues.append(len(pages))
            together = np.sum([scale.added for scale in scales], axis=0)
            rows.append(_row(f"all {scales[0].kind}", together, look="total"))
        rows.append(_row("bias", as_array(layer.bias)))
        rows.append(_row("result", as_array(stage.call.result[slot]), look="total"))
        remark = (
            f"What each scale adds to {subject.name}, and that vector’s length. Short scales are "
            "exact powers of the normalised adjacency S. Long ones are learned filters of its "
            "Lanczos approximation."
        )
        pages.append(Page(stage.title, remark, rows))
    return View(
        Animation(tuple(steps), backdrop=0.4),
        table_panel(pages, cues),
        rule=subject.rule,
        repaints=True,
    )


def _short(stage: Stage, layer: LanczosLayer, slot: int) -> Iterator[_Scale]:
    exchange, states = stage.call.exchanges[0], stage.call.states
    source, target = exchange.edge_index.numpy()
    weights, footprint = as_array(exchange.coefficients[:, 0]), np.eye(1, len(states), slot)[0]
    for index in range(layer.short_weight.shape[1]):
        footprint = np.bincount(source, weights * footprint[target], len(states)).astype(float)
        heard = torch.from_numpy(footprint).float() @ states
        yield _Scale("short", index + 1, footprint, as_array(heard @ layer.short_weight[:, index]))


def _long(stage: Stage, layer: LanczosLayer, slot: int) -> Iterator[_Scale]:
    (filtering,), states = stage.passes[layer.long_filter], stage.call.states
    basis = filtering.arguments[0].basis
    impulse = basis.analyse((torch.arange(len(states)) == slot).float().unsqueeze(1))
    for index, power in enumerate(layer.long_filter.scales):
        # Each filter is symmetric, so its response to an impulse at the node is the node's row.
        footprint = basis.synthesise(filtering.output[:, index] @ impulse)[:, 0]
        added = footprint @ states @ layer.long_weight[:, index]
        yield _Scale("long", power, as_array(footprint), as_array(added))


def _step(subject: Subject, stage: Stage, scale: _Scale) -> tuple[Step, list[str]]:
    sizes = np.abs(scale.footprint)
    lit = np.flatnonzero((sizes > _FAINT * sizes.max()) & (stage.rows >= 0))
    strongest = lit[np.argsort(-sizes[lit])[:_MOST_TIED]]
    fill = BySign(
        "Weight, as a share of the largest", scale.footprint[lit] / (sizes.max() or 1), 1.0
    )
    caption = f"{stage.title} · {scale.kind.capitalize()} scale {scale.power}: {subject.name} hears"
    step = Step(
        f"{caption} {counted(len(lit), 'node')}", 1.8, NodeStyle(rows=stage.rows[lit], fill=fill)
    )
    return step, [subject.graph.node_ids[row] for row in stage.rows[strongest]]


def _row(name: str, vector: Floats, **rest: Any) -> Row:
    return replace(Row(name, written(float(np.linalg.norm(vector))), vector), **rest)
