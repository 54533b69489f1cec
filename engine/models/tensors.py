"""A graph's structure as tensors, in the form that every network takes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from engine.models.grouping import Grouping
from engine.models.sparse import Features, Pattern, SparseMatrix, is_uniform, pick

ADDED = -1
"""The record row of a node or an arc that a model added: a master node, a self-loop."""
FIRST_HYPEREDGE = -2
"""A hyperedge that stands among the nodes has the row `FIRST_HYPEREDGE` minus its own row."""

_Derived = TypeVar("_Derived")


@dataclass(frozen=True, eq=False)
class Copies:
    """What sets each graph of a batch apart, where they are altered copies of one graph."""

    change: Literal["round node", "without node", "without edge"]
    rows: Tensor
    """For each copy, that node's or that edge's record row; `ADDED` for an unaltered copy."""


@dataclass(frozen=True, eq=False)
class GraphTensors:
    """Nodes, and *arcs*: the directions in which messages travel, two for an undirected edge.

    `node_rows` and `edge_rows` lead back to the graph record through every cut and addition.
    Added arcs always follow the given ones. With no weights or no types, that field is its default
    expanded, which takes no memory; no other value may be expanded there.
    """

    node_rows: Tensor
    member: Tensor
    """For each node, which graph of the batch it is in."""
    graph_count: int
    outside_degree: Tensor
    """The weight of each node's incoming arcs that a cut left out, so that degrees stay whole."""
    edge_index: Tensor
    edge_rows: Tensor
    edge_weight: Tensor
    edge_type: Tensor
    """-1 where an arc has none."""
    edge_features: Tensor
    directed: bool
    incidence: Tensor | None = None
    """Shape (2, memberships): a node, then its hyperedge."""
    hyperedge_weight: Tensor | None = None
    inner: tuple[Features, GraphTensors] | None = None
    """The graphs inside the nodes. Their `member` is the record row of the node that holds them."""
    copies: Copies | None = None
    message_scale: Tensor | None = None
    """An explainer's factor for the message on each arc. It leaves the normalisation alone."""
    plain: bool = False
    """Whether layers must run through PyG's `propagate`, where hooks can see them."""
    loop_free: bool = False
    """True only where no arc can be a self-loop, which spares a GPU the wait to find out."""
    _derived: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def node_count(self) -> int:
        return self.node_rows.numel()

    @property
    def arc_count(self) -> int:
        return self.edge_rows.numel()

    @property
    def device(self) -> torch.device:
        return self.node_rows.device

    def derive(self, compute: Callable[[GraphTensors], _Derived]) -> _Derived:
        """`compute(self)`, worked out once. A changed graph is a new object, so none goes stale."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]

    def known_two_way(self, is_so: bool) -> GraphTensors:
        """Note that each arc has a reverse of equal weight. A changed copy forgets it."""
        self._derived[_is_two_way] = is_so
        return self

    @property
    def is_two_way(self) -> bool:
        return self.derive(_is_two_way)

    def known_in_order(self) -> GraphTensors:
        """Note that arcs are in the order of their targets, and nodes in that of their graphs."""
        vars(self).update(
            arcs_in=Grouping.of_sorted(self.edge_index[1], self.node_count),
            nodes_of=Grouping.of_sorted(self.member, self.graph_count),
        )
        return self

    def scaled_by(self, scale: Tensor, plain: bool) -> GraphTensors:
        """With this message scale. The fast path's matrices are built once for all scales."""
        scaled = replace(self, message_scale=scale, plain=plain)
        scaled._derived[_without_scale] = self.unscaled
        return scaled

    @property
    def unscaled(self) -> GraphTensors:
        return self if self.message_scale is None else self.derive(_without_scale)

    def message_matrix(
        self, weigh: Callable[[GraphTensors], SparseMatrix], looped: bool = False
    ) -> SparseMatrix:
        """The `adjacency` that `weigh` gives, with or without self-loops, times any scale."""
        key = (weigh, looped)
        if key not in self._derived and self.message_scale is None:
            # The looped graph is not kept, since it takes three times the matrix's memory.
            self._derived[key] = weigh(self._with_loops() if looped else self)
        elif key not in self._derived:
            wiring = self.unscaled.looped if looped else self.unscaled
            matrix = wiring.derive(weigh)
            self._derived[key] = SparseMatrix(matrix.pattern, matrix.values * self.scale_on(wiring))
        return self._derived[key]

    def rows_of(self, matrix: SparseMatrix, rows: Tensor) -> SparseMatrix:
        """Of one of this graph's matrices. Cutting them waits for a GPU, so they are kept."""
        if (matrix, rows) not in self._derived:
            self._derived[matrix, rows] = matrix.take_rows(rows)
        return self._derived[matrix, rows]

    def scale_on(self, wiring: GraphTensors) -> Tensor:
        """The message scale for each entry of `wiring.pattern`. Added arcs keep their strength."""
        assert self.message_scale is not None
        scale = functional.pad(self.message_scale, (0, wiring.arc_count - self.arc_count), value=1)
        return scale.index_select(0, wiring.arcs_in.order)

    @cached_property
    def degree(self) -> Tensor:
        """Each node's incoming weight in the whole graph. Negative weights count by their size."""
        return self.outside_degree.index_add(0, self.edge_index[1], self.edge_weight.abs())

    @cached_property
    def arcs_in(self) -> Grouping:
        """The arcs, grouped by the node where they end."""
        return Grouping.by(self.edge_index[1], self.node_count)

    @cached_property
    def nodes_of(self) -> Grouping:
        """The nodes, grouped by their graph."""
        return Grouping.by(self.member, self.graph_count)

    @cached_property
    def pattern(self) -> Pattern:
        """The arcs in the order of `arcs_in`: `rows` are the targets, and `columns` the sources."""
        source = self.edge_index[0].index_select(0, self.arcs_in.order)
        return Pattern((self.node_count, self.node_count), self.arcs_in.groups, source)

    @cached_property
    def normalised_weight(self) -> Tensor:
        """For each arc, weight / √(the degrees of its two ends): the entries of D^-½ A D^-½."""
        scale = torch.where(self.degree > 0, self.degree, torch.inf).rsqrt()
        of_source, of_target = (scale.index_select(0, ends) for ends in self.edge_index)
        return of_source.mul_(self.edge_weight).mul_(of_target)

    @cached_property
    def looped(self) -> GraphTensors:
        """With a self-loop of weight 1 at each node that has none."""
        return self._with_loops()

    @cached_property
    def with_master(self) -> GraphTensors:
        """With one more node for each graph, after all others, joined both ways to its nodes."""
        masters = torch.arange(self.graph_count, device=self.device)
        grown = replace(
            self,
            node_rows=functional.pad(self.node_rows, (0, self.graph_count), value=ADDED),
            member=torch.cat([self.member, masters]),
            outside_degree=functional.pad(self.outside_degree, (0, self.graph_count)),
        )
        nodes = torch.arange(self.node_count, device=self.device)
        spokes = torch.stack([nodes, self.node_count + self.member])
        joined = grown.with_arcs(torch.cat([spokes, spokes.flip(0)], dim=1))
        return replace(joined, loop_free=self.loop_free)

    def adjacency(self, values: Tensor) -> SparseMatrix:
        """The matrix that sums values[arc] · state[source] at each arc's target."""
        return SparseMatrix(self.pattern, values.index_select(0, self.arcs_in.order))

    def with_arcs(self, edge_index: Tensor) -> GraphTensors:
        """With these arcs added, of weight 1 and with no type or features."""
        after = (0, edge_index.shape[1])
        scale = self.message_scale
        return replace(
            self,
            edge_index=torch.cat([self.edge_index, edge_index], dim=1),
            edge_rows=functional.pad(self.edge_rows, after, value=ADDED),
            edge_weight=_extended(self.edge_weight, after[1], 1),
            edge_type=_extended(self.edge_type, after[1], -1),
            edge_features=torch.cat(
                [
                    self.edge_features,
                    self.edge_features.new_zeros(after[1], self.edge_features.shape[1]),
                ]
            ),
            message_scale=None if scale is None else functional.pad(scale, after, value=1),
            loop_free=False,
        )

    def take_arcs(self, arcs: Tensor) -> GraphTensors:
        """With the other arcs really deleted, so that degrees fall. Takes positions or a mask."""
        arcs = arcs.nonzero().flatten() if arcs.dtype == torch.bool else arcs
        edge_index = torch.stack([ends.index_select(0, arcs) for ends in self.edge_index])
        return replace(self, edge_index=edge_index, **self.on_arcs(arcs))

    def on_arcs(self, arcs: Tensor) -> dict[str, Any]:
        """The fields that say something of each arc, but for its ends, at these positions."""
        names = ("edge_rows", "edge_weight", "edge_type", "edge_features", "message_scale")
        held = ((name, getattr(self, name)) for name in names)
        return {name: pick(values, arcs) for name, values in held if values is not None}

    def take(self, nodes: Tensor, arcs: Tensor | None = None) -> GraphTensors:
        """These nodes in this order, with these arcs (by default all between them), as a graph."""
        if arcs is None:
            arcs = self._among(nodes)[self.edge_index].all(dim=0).nonzero().flatten()
        kept = self.take_arcs(arcs)
        # Only the chosen slots are written or read, so a small part of a large graph costs little.
        slot = torch.empty_like(self.node_rows)
        slot.scatter_(0, nodes, torch.arange(len(nodes), device=self.device))
        incidence = self.incidence
        if incidence is not None:
            members, hyperedges = incidence[:, self._among(nodes)[incidence[0]]]
            incidence = torch.stack([slot[members], hyperedges])
        return replace(
            kept,
            node_rows=self.node_rows.index_select(0, nodes),
            member=self.member.index_select(0, nodes),
            outside_degree=pick(self.outside_degree, nodes),
            edge_index=slot.index_select(0, kept.edge_index.flatten()).view_as(kept.edge_index),
            incidence=incidence,
        )

    def cut(self, nodes: Tensor, arcs: Tensor | None = None) -> GraphTensors:
        """As `take`, but each node keeps the degree that it has in this whole graph."""
        part = self.take(nodes, arcs)
        return replace(part, outside_degree=part.outside_degree + self.degree[nodes] - part.degree)

    def hops_to(self, targets: Tensor, reach: int) -> Tensor:
        """The fewest arcs from each node to a target; -1 where that is more than `reach`."""
        hops, rim = torch.full_like(self.node_rows, -1), targets
        hops[rim] = 0
        for hop in range(reach):
            senders = self.edge_index[0][self.arcs_in.of(rim)[0]]
            rim = senders[hops[senders] < 0].unique()
            if len(rim) == 0:
                break
            hops[rim] = hop + 1
        return hops

    def _with_loops(self) -> GraphTensors:
        nodes = torch.arange(self.node_count, device=self.device)
        if not self.loop_free:
            source, target = self.edge_index
            nodes = nodes[~self._among(source[source == target])]
        return self.with_arcs(nodes.expand(2, -1)).known_two_way(self.is_two_way)

    def _among(self, nodes: Tensor) -> Tensor:
        return torch.zeros_like(self.node_rows, dtype=torch.bool).index_fill_(0, nodes, True)


def _extended(values: Tensor, count: int, default: int) -> Tensor:
    if is_uniform(values):
        return values.new_full((), default).expand(len(values) + count)
    return functional.pad(values, (0, count), value=default)


def _is_two_way(_graph: GraphTensors) -> bool:
    """Unless `known_two_way` has said so."""
    return False


def _without_scale(graph: GraphTensors) -> GraphTensors:
    return replace(graph, message_scale=None)
