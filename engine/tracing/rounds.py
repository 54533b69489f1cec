"""Finds one node in each recorded round of messages, and the messages that it depends on."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import torch
from torch import Tensor

from engine.models.tensors import GraphTensors
from engine.tracing.recorder import Exchange, LayerCall


@dataclass(frozen=True, eq=False)
class Round:
    title: str
    call: LayerCall
    step: int
    """Which of the call's exchanges this is, counted from 0."""
    slot: int
    """Where the node is in the call's graph."""
    needed_arcs: Tensor | None
    """The arcs whose messages reach the node's last output; None if no messages pass."""

    @property
    def exchange(self) -> Exchange | None:
        return self.call.exchanges[self.step] if self.call.exchanges else None

    @property
    def is_last(self) -> bool:
        return self.step >= len(self.call.exchanges) - 1


def rounds_of(calls: list[LayerCall], row: int, copy: int | None) -> list[Round]:
    """Works back from the last round, since each round needs the senders of those after it."""
    rounds = []
    titles = titles_of(calls)
    # Record rows that matter, each lot with the last call at which it does.
    needs: list[tuple[int, Tensor]] = []
    for index, call in reversed(list(enumerate(calls))):
        graph = call.graph
        shown = _in_copy(graph, copy)
        slots = ((graph.node_rows == row) & shown).nonzero().flatten()
        if len(slots) == 0:
            continue  # Pooling has dropped the node.
        needed = torch.cat([graph.node_rows[slots], *(rows for at, rows in needs if at >= index)])
        if not call.exchanges:
            rounds.append(Round(titles[index], call, 0, int(slots[0]), None))
        for step, exchange in reversed(list(enumerate(call.exchanges))):
            source, target = exchange.edge_index
            arcs = (torch.isin(graph.node_rows, needed) & shown)[target].nonzero().flatten()
            needed = torch.cat([needed, graph.node_rows[source[arcs]]]).unique()
            title = titles[index] + _step_name(call, step)
            rounds.append(Round(title, call, step, int(slots[0]), arcs))
        needs = [] if call.layer.begins_branch else [*needs, (index - 1 - call.layer.lag, needed)]
    return rounds[::-1]


def _in_copy(graph: GraphTensors, copy: int | None) -> Tensor:
    if graph.copies is None or copy is None:
        return torch.ones_like(graph.member, dtype=torch.bool)
    return graph.member == copy


def titles_of(calls: list[LayerCall]) -> list[str]:
    seen: Counter[str] = Counter()
    titles = []
    for call in calls:
        seen[call.layer.role] += 1
        titles.append(f"{call.layer.role} {seen[call.layer.role]}")
    return titles


def _step_name(call: LayerCall, step: int) -> str:
    if call.layer.step_names:
        return f", {call.layer.step_names[step]}"
    return f", step {step + 1}" if len(call.exchanges) > 1 else ""
