"""A sampler picks one training batch, step by step."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.figures.animation import Animation, Step
from engine.figures.messages.subject import Subject
from engine.figures.messages.table import Page, Row, table_panel
from engine.figures.messages.view import View
from engine.figures.palette import ByClass
from engine.figures.style import EdgeStyle, NodeStyle
from engine.graphs.arrays import Bools, Ints
from engine.graphs.readers.reading import counted
from engine.graphs.record import Part
from engine.training.feeder import HOPS_FOR_ENDLESS_REACH
from engine.training.sample_story import sample_story
from engine.training.sampling import SAMPLERS

_MOST_TIED = 200
_MOST_IN_FOCUS = 400
_SECONDS_IN_ALL = 12
_ROLES = ("its loss counts", "only sends messages")


@dataclass(frozen=True)
class Draw:
    sampler: str
    seeds: int
    fan_out: int
    attempt: int = 0


def sampling_view(subject: Subject, draw: Draw) -> View:
    graph, sampler, reach = subject.graph, SAMPLERS[draw.sampler], subject.predictor.reach
    hops = HOPS_FOR_ENDLESS_REACH if reach is None else reach
    trains = _training_nodes(subject)
    story = sample_story(graph, sampler.name, trains, draw.seeds, hops, draw.fan_out, draw.attempt)
    batch = np.unique(np.concatenate([picking.node_rows for picking in story.steps]))

    def lit(rows: Ints, fresh: Ints) -> NodeStyle:
        fill = ByClass("In the batch", 1 - np.isin(rows, story.loss_rows), _ROLES)
        return NodeStyle(rows=rows, fill=fill, glow=np.isin(rows, fresh) * 1.0)

    def row(name: str, rows: Ints, look: str = "") -> Row:
        ids = [graph.node_ids[one] for one in rows[:_MOST_TIED]]
        figure = counted(len(rows), "node") if len(rows) else "none new"
        share = len(rows) / len(batch)
        return Row(name, figure, bar=share, ids=ids, step=len(steps), look=look)

    steps: list[Step] = []
    table, nodes, edges = [], batch[:0], batch[:0]
    seconds = min(1.5, _SECONDS_IN_ALL / len(story.steps))
    for picking in story.steps:
        nodes, edges = np.union1d(nodes, picking.node_rows), np.union1d(edges, picking.edge_rows)
        followed = EdgeStyle(rows=edges, glow=np.isin(edges, picking.edge_rows) * 1.0, width=2.2)
        table.append(row(picking.caption, picking.node_rows))
        steps.append(Step(picking.caption, seconds, lit(nodes, picking.node_rows), followed))
    caption = (
        f"The batch: {len(batch):,} of {counted(graph.node_count, 'node')}, and "
        f"{len(edges):,} of {counted(graph.edge_count, 'edge')}"
    )
    table.append(row("The batch", batch, "total"))
    steps.append(Step(caption, 1.2, lit(batch, batch[:0]), EdgeStyle(rows=edges, width=2.2)))
    panel = table_panel([Page("How it picks a batch", sampler.summary, table)], [0] * len(steps))
    is_a_speck = len(batch) <= _MOST_IN_FOCUS < graph.node_count
    return View(Animation(tuple(steps)), panel, batch if is_a_speck else None, repaints=True)


def _training_nodes(subject: Subject) -> Bools:
    """By id, since the graph may have been edited. Without such a split, any node may start."""
    run, graph = subject.predictor.run, subject.graph
    if subject.predictor.task.item == "node" and run.graph.graph_count == 1:
        trained = {run.graph.node_ids[row] for row in np.flatnonzero(run.split == Part.TRAIN)}
        return np.array([node_id in trained for node_id in graph.node_ids])
    return np.ones(graph.node_count, dtype=bool)
