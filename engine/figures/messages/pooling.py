"""Pooling as coarsening: clusters merge, nodes drop out, or nodes line up."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.figures.animation import Animation, Pin, Step
from engine.figures.messages.computation import Stage
from engine.figures.messages.subject import Subject
from engine.figures.messages.table import Page, Row, table_panel
from engine.figures.messages.view import View
from engine.figures.palette import ByClass, BySign
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.text import written
from engine.graphs.arrays import Bools, Floats, Ints
from engine.graphs.readers.reading import counted
from engine.models.architectures.diffpool import DiffPool
from engine.models.architectures.sagpool import SAGPool
from engine.models.architectures.sortpool import SortPool
from engine.models.quantities import as_array
from engine.tracing.ending.clusters import shares_by_level

_MOST_ROWS = 200
_LONGEST_LINE = 10
_GOLDEN_ANGLE = 2.39996

Level = tuple[Page, list[Step]]


def pools(subject: Subject) -> bool:
    return isinstance(subject.network, DiffPool | SAGPool | SortPool)


def pooling_view(subject: Subject, positions: Floats) -> View:
    network = subject.local.network
    if isinstance(network, DiffPool):
        levels = list(_merging(subject, network, positions))
    elif isinstance(network, SortPool):
        levels = [_lining_up(subject, positions)]
    else:
        levels = list(_dropping(subject))
    steps = [step for _, own in levels for step in own]
    cues = [number for number, (_, own) in enumerate(levels) for _ in own]
    steps.append(replace(steps[-1], caption=subject.verdict, seconds=1.0))
    panel = table_panel([page for page, _ in levels], [*cues, cues[-1]])
    return View(Animation(tuple(steps), backdrop=0.07), panel, repaints=True)


def _dropping(subject: Subject) -> Iterator[Level]:
    pooled = [stage for stage in subject.local.stages if stage.call.kept_rows is not None]
    for number, stage in enumerate(pooled, start=1):
        scores, kept = _scores(stage)
        title = f"Level {number}"
        remark = (
            "Each node’s score. Nodes that tie with the last one kept stay too. A kept node’s "
            "state is multiplied by the tanh of its score."
        )
        fill = BySign(f"Score, level {number}", scores)
        staying = f"The top {kept.sum()} of {len(kept)} stay, with the edges between them"
        steps = [
            _scored(subject, f"{title} · A layer of its own scores each node", stage.rows, fill),
            _scored(
                subject,
                f"{title} · {staying}",
                stage.rows[kept],
                replace(fill, values=scores[kept]),
            ),
        ]
        yield (
            Page(title, remark, _ranking(subject, stage, np.argsort(-scores, kind="stable"))),
            steps,
        )


def _lining_up(subject: Subject, positions: Floats) -> Level:
    stage = subject.local.stages[-1]
    scores, kept = _scores(stage)
    assert stage.call.kept_rows is not None
    order = np.concatenate([stage.call.kept_rows.numpy(), np.flatnonzero(~kept)])
    fill = BySign("Score", scores)
    scored = _scored(subject, "The last layer gives each node one number", stage.rows, fill)
    places = np.empty_like(positions)
    places[order] = _in_lines(len(order), positions)
    assert scored.nodes is not None
    lined = replace(scored.nodes, places=places, opacity=np.where(kept, 1, 0.25))
    pins = tuple(Pin(int(row), str(rank)) for rank, row in enumerate(order[: kept.sum()][:60], 1))
    which = "all" if kept.all() else "the first"
    caption = f"They line up by it, and {which} {kept.sum()} make a table"
    remark = "In this order, the nodes’ states from all layers are read by a 1-D convolution."
    page = Page("Order", remark, _ranking(subject, stage, order))
    return page, [scored, Step(caption, 2.6, lined, pins=pins)]


def _merging(subject: Subject, network: DiffPool, positions: Floats) -> Iterator[Level]:
    rows, edges = np.arange(len(positions)), EdgeStyle()
    names = [subject.party(row)["name"] for row in rows.tolist()]
    item_of_node, places = rows, positions
    for number, shares in enumerate(shares_by_level(network, subject.local.passes), start=1):
        title, clusters = (
            f"Level {number}",
            tuple(f"cluster {n + 1}" for n in range(shares.shape[1])),
        )
        largest = shares.argmax(axis=1)
        table = [
            Row(
                names[item],
                f"{shares[item].max():.0%} in {largest[item] + 1}",
                shares[item],
                ids=[subject.graph.node_ids[row] for row in rows[item_of_node == item]],
            )
            for item in np.argsort(largest, kind="stable")[:_MOST_ROWS]
        ]
        item_of_node, names = largest[item_of_node], list(clusters)
        fill = ByClass(f"Largest share, level {number}", item_of_node, clusters)
        caption = f"{title} · Each is shared out among {counted(len(clusters), 'cluster')}"
        steps = [Step(caption, 2.0, NodeStyle(fill=fill, places=places), edges)]
        places = _huddled(item_of_node, places, positions)
        # A huddle's last node is its outermost, where there is room for a name.
        outermost = dict(zip(item_of_node.tolist(), rows.tolist(), strict=True))
        pins = tuple(Pin(row, clusters[cluster]) for cluster, row in outermost.items())
        caption = f"{title} · Clusters merge, and edges between them add up"
        edges = EdgeStyle(rows=np.flatnonzero(np.not_equal(*item_of_node[subject.graph.edges])))
        steps.append(Step(caption, 2.6, NodeStyle(fill=fill, places=places), edges, pins=pins))
        remark = (
            "Each row’s shares sum to 1. The model pools by all of them; the picture sends each "
            "to the cluster of its largest."
        )
        yield Page(title, remark, table, clusters), steps


def _scores(stage: Stage) -> tuple[Floats, Bools]:
    assert stage.call.kept_rows is not None
    return as_array(stage.call.output[:, 0]), np.isin(stage.rows, stage.call.kept_rows)


def _scored(subject: Subject, caption: str, rows: Ints, fill: BySign) -> Step:
    between = np.flatnonzero(np.isin(subject.graph.edges, rows).all(axis=0))
    return Step(caption, 2.0, NodeStyle(rows=rows, fill=fill), EdgeStyle(rows=between))


def _ranking(subject: Subject, stage: Stage, order: Ints) -> list[Row]:
    scores, kept = _scores(stage)
    largest = np.abs(scores).max() or 1
    return [
        Row(
            **subject.party(int(stage.rows[slot])),
            figure=written(scores[slot]),
            bar=float(scores[slot] / largest),
            look="" if kept[slot] else "faded",
        )
        for slot in order[:_MOST_ROWS]
    ]


def _frame(positions: Floats) -> tuple[Floats, Floats]:
    """The centre of the drawing, and half its width and height."""
    low, high = positions.min(axis=0), positions.max(axis=0)
    half = (high - low) / 2
    return (low + high) / 2, np.maximum(half, 0.35 * half.max() or 1)


def _in_lines(count: int, positions: Floats) -> Floats:
    """Places in reading order, across the drawing's own frame."""
    centre, half = _frame(positions)
    lines = -(-count // max(_LONGEST_LINE, int(np.sqrt(2 * count))))
    across = -(-count // lines)
    line, place = np.divmod(np.arange(count), across)
    shares = np.column_stack([2 * place / max(across - 1, 1) - 1, 1 - (2 * line + 1) / lines])
    return centre + half * shares


def _huddled(cluster_of_node: Ints, places: Floats, positions: Floats) -> Floats:
    """Clusters stand round an ellipse, each on the side where its nodes were."""
    centre, half = _frame(positions)
    members = [np.flatnonzero(cluster_of_node == one) for one in np.unique(cluster_of_node)]
    bearings = np.array(
        [np.arctan2(*(places[rows].mean(axis=0) - centre)[::-1]) for rows in members]
    )
    order, huddled = np.argsort(bearings), np.empty_like(places)
    for rank, cluster in enumerate(order):
        angle, rows = bearings[order[0]] + 2 * np.pi * rank / len(order), members[cluster]
        middle = centre + 0.75 * half * [np.cos(angle), np.sin(angle)] * (len(order) > 1)
        turns = np.arange(len(rows))
        radii = 0.45 * np.sqrt(half.prod() * turns / len(places))
        spiral = np.column_stack([np.cos(_GOLDEN_ANGLE * turns), np.sin(_GOLDEN_ANGLE * turns)])
        huddled[rows] = middle + radii[:, None] * spiral
    return huddled
