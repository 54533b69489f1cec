"""Attention as flow on the canvas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.figures.animation import Animation, Arcs, Pin, Step
from engine.figures.attention.subject import Subject, head_name
from engine.figures.palette import ByAmount, BySign
from engine.figures.snapshots import epoch_caption
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.text import written
from engine.graphs.arrays import Floats, Ints
from engine.models.tensors import ADDED
from engine.tracing.attention import Attention

MOST_ARCS = 1200
"""More than this would not flow smoothly."""
_MOST_FIGURES = 14
_LEAST_FULL_WEIGHT = 0.1
"""So that a hub's many small weights are drawn thin."""
_LOOPS_UP_TO_NODES = 20
_LABELS_UP_TO_ARCS = 30


def softmax_story(subject: Subject, layer: int, head: int) -> Animation:
    """One head at the selected node, from its scores to the flow that they give."""
    arcs = subject.heard(layer)
    scores, weights = arcs.scores[:, head], arcs.of_head(head)
    title, name = f"Layer {layer + 1}, head {head + 1}", subject.name
    real = np.flatnonzero(arcs.sources != ADDED)
    loudest = real[np.argsort(-weights[real], kind="stable")[:_MOST_FIGURES]]
    own_edges = EdgeStyle(rows=arcs.edge_rows[arcs.edge_rows != ADDED])

    def at_senders(caption: str, fill: ByAmount | BySign, texts: list[str], size: Floats) -> Step:
        nodes = NodeStyle(
            arcs.sources[real], replace(fill, values=fill.values[real]), size=size[real]
        )
        pins = tuple(Pin(int(arcs.sources[arc]), texts[arc]) for arc in loudest)
        return Step(f"{title} · {caption}", 2.4, nodes, own_edges, pins=pins)

    scored = at_senders(
        f"Score: {name} gives each sender a raw score e",
        BySign("Score", scores),
        [f"e = {text}" for text in _figures(scores)],
        np.ones_like(scores),
    )
    weighed = at_senders(
        "Softmax: α = exp(e) / Σ exp(e), so the weights sum to 1",
        ByAmount("Attention", weights, (0, float(weights.max()))),
        [f"α = {text}" for text in _figures(weights)],
        0.6 + 0.7 * weights / weights.max(),
    )
    flowing = Step(
        f"{title} · Flow: each message reaches {name} as strongly as its weight",
        3,
        _lit(subject),
        flow=_flow(arcs, weights, weights.max(), _figures(weights)),
    )
    return Animation((scored, weighed, flowing))


def one_head(subject: Subject, layer: int, head: int | None) -> Animation:
    arcs = subject.heard(layer)
    caption = f"Layer {layer + 1}, {head_name(head, arcs.heads)} · The row of {subject.name}"
    return _in_turn(subject, arcs, [caption], [arcs.of_head(head)], 3)


def head_by_head(subject: Subject, layer: int) -> Animation:
    arcs = subject.heard(layer)
    heads = [*range(arcs.heads), None] if arcs.heads > 1 else [0]
    captions = [f"Layer {layer + 1}, {head_name(head, arcs.heads)}" for head in heads]
    return _in_turn(subject, arcs, captions, [arcs.of_head(head) for head in heads], 1.5)


def epoch_by_epoch(
    subject: Subject, arcs: Attention, epochs: Sequence[int], weights: Floats
) -> Animation:
    """`weights` has a row for each epoch."""
    captions = [epoch_caption(epoch, epoch == epochs[-1]) for epoch in epochs]
    return _in_turn(subject, arcs, captions, list(weights), 0.8)


def whole_graph(subject: Subject, layer: int, head: int | None) -> Animation:
    arcs, graph = subject.layers[layer], subject.graph
    caption = f"Layer {layer + 1}, {head_name(head, arcs.heads)}"
    if graph.node_count > _LOOPS_UP_TO_NODES or graph.molecular:
        arcs = arcs.take((arcs.sources != arcs.targets) | (arcs.edge_rows != ADDED))
    weights = arcs.of_head(head)
    labels = _figures(weights) if len(weights) <= _LABELS_UP_TO_ARCS else None
    if len(weights) > MOST_ARCS:
        caption += f" · the strongest {MOST_ARCS:,} of {len(weights):,} flow"
    strongest = np.zeros(graph.edge_count)
    on_edge = arcs.edge_rows != ADDED
    np.maximum.at(strongest, arcs.edge_rows[on_edge], weights[on_edge])
    edges = EdgeStyle(width=0.5 + 4 * strongest, glow=1.0, opacity=0.25 + strongest.clip(max=0.75))
    if len(weights) <= MOST_ARCS:
        edges = EdgeStyle(opacity=0.8 if graph.molecular else 0.1)
    step = Step(caption, 3, edges=edges, flow=_flow(arcs, weights, weights.max(initial=0), labels))
    return Animation((step,), backdrop=1)


def across_layers(subject: Subject, flows: Sequence[Attention]) -> Animation:
    """From the last layer back, as the node's attention spreads to where it began."""
    steps: list[Step] = []
    for index, arcs in reversed(list(enumerate(flows))):
        flow = arcs.of_head(None)
        rows, shares = shares_by_sender(arcs)
        fill = ByAmount(f"Share of {subject.name}’s attention", shares)
        whom = f"{subject.name} attends" if not steps else "those nodes attend in turn"
        steps.append(
            Step(
                f"Layer {index + 1} · Where {whom}",
                2.4,
                NodeStyle(rows=rows, fill=fill),
                flow=_flow(arcs, flow, flow.max(initial=0), None),
                pins=tuple(
                    Pin(int(row), f"{share:.0%}")
                    for row, share in zip(rows[:6], shares, strict=False)
                ),
            )
        )
    return Animation(tuple(steps))


def shares_by_sender(arcs: Attention) -> tuple[Ints, Floats]:
    """The graph's nodes that send, and the sum of each one's weights, largest first."""
    arcs = arcs.take(arcs.sources != ADDED)
    rows, sender = np.unique(arcs.sources, return_inverse=True)
    shares = np.bincount(sender, arcs.of_head(None)).astype(np.float64)
    order = np.argsort(-shares, kind="stable")
    return rows[order], shares[order]


def _in_turn(
    subject: Subject, arcs: Attention, captions: list[str], series: list[Floats], seconds: float
) -> Animation:
    largest = float(np.max(series, initial=0))
    return Animation(
        tuple(
            Step(caption, seconds, _lit(subject), flow=_flow(arcs, one, largest, _figures(one)))
            for caption, one in zip(captions, series, strict=True)
        )
    )


def _flow(arcs: Attention, weights: Floats, full: float, labels: Sequence[str] | None) -> Arcs:
    """`full` is the weight that is drawn at full strength."""
    drawn = np.flatnonzero(arcs.sources != ADDED)
    drawn = drawn[np.argsort(-weights[drawn], kind="stable")[:MOST_ARCS]]
    most = len(drawn) if len(drawn) <= _LABELS_UP_TO_ARCS else _MOST_FIGURES
    texts = None if labels is None else tuple(labels[arc] for arc in drawn[:most])
    return Arcs(
        arcs.sources[drawn],
        arcs.targets[drawn],
        weights[drawn] / max(full, _LEAST_FULL_WEIGHT),
        arcs.edge_rows[drawn],
        labels=texts and texts + ("",) * (len(drawn) - len(texts)),
    )


def _lit(subject: Subject) -> NodeStyle:
    return NodeStyle(rows=np.array([subject.row]), glow=0.6)


def _figures(values: Floats) -> list[str]:
    return [written(value, ".2f" if abs(value) >= 1 else ".3f") for value in values]
