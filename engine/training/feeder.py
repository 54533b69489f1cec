"""Feeds a graph to a network: whole, a few members at a time, or as sampled subgraphs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from engine.graphs.arrays import Bools, Ints
from engine.graphs.record import Graph
from engine.graphs.walks import Neighbours
from engine.models.sparse import take_rows
from engine.training.inputs import Inputs, to_tensor
from engine.training.members import MemberCutter
from engine.training.options import BatchOptions
from engine.training.sampling import SAMPLERS, Request, Sample, Sampler, grown, starting_at

FULL_BATCH_NODES = 100_000
FULL_BATCH_ARCS = 1_000_000
PIECE_ARCS = 3_000_000
"""Without gradients, a network can take this many at once."""
_MOST_PIECES = 256
_PIECE_MEMBERS = 256
_PIECE_MEMBER_NODES = 20_000
_CUT_FROM_NODES, _CUT_UP_TO_SHARE = 1000, 0.8
HOPS_FOR_ENDLESS_REACH = 2


@dataclass(frozen=True, eq=False)
class Batch:
    inputs: Inputs
    is_seed: Tensor
    """For each node, whether its output counts. The others are only there to send messages."""
    members: Tensor
    """The row, in the collection, of each graph of the batch."""
    all_seeds: bool = False
    """Whether `is_seed` is known to hold throughout, with no need to look."""
    reach: int | None = None
    """For a part cut round its seeds, the hops that their outputs depend on, if that is bounded."""
    recurs: bool = False
    """Whether it serves in every epoch, so that work on its structure pays even if it is small."""

    @cached_property
    def seeds(self) -> tuple[Tensor, Tensor]:
        """Their places and their record rows. Finding them waits for a GPU, so they are kept."""
        places = self.is_seed.nonzero().flatten()
        return places, self.inputs.graph.node_rows[places]


def is_large(graph: Graph) -> bool:
    """Whether the graph, or a member of it, is too large to train on in one batch."""
    nodes, edges = graph.node_count, graph.edge_count
    if graph.members is not None:
        nodes = np.bincount(graph.members.of_node).max(initial=0)
        edges = np.bincount(graph.members.of_node[graph.edges[0]]).max(initial=0)
    return bool(nodes > FULL_BATCH_NODES or edges * (2 - graph.directed) > FULL_BATCH_ARCS)


class Feeder:
    """`wanted` always marks rows of the graph record, of which the inputs may hold only a part."""

    def __init__(self, inputs: Inputs, reach: int | None) -> None:
        self.inputs = inputs
        self.reach = reach
        self._graph = inputs.graph
        self._node_rows = inputs.graph.node_rows.cpu().numpy()

    @property
    def is_costly(self) -> bool:
        """Whether the graph is too large to pass through a network in one go."""
        return self._graph.arc_count > PIECE_ARCS

    def takes_one_step(self, options: BatchOptions) -> bool:
        """Whether each epoch is the same batch: the whole of one graph."""
        is_whole = options.sampler not in SAMPLERS and not options.drop_edge
        return is_whole and self._graph.graph_count == 1

    def batches(self, wanted: Bools, options: BatchOptions) -> Iterator[Batch]:
        """One epoch's steps, drawn from the process's seed."""
        if options.sampler in SAMPLERS:
            batches = self._sampled(self._nodes_among(wanted), SAMPLERS[options.sampler], options)
        elif self._graph.graph_count > 1:
            members = self._members_holding(self._nodes_among(wanted))
            shuffled = members[torch.randperm(len(members))]
            # Batches of even size: a tiny last one would upset batch normalisation.
            groups = shuffled.tensor_split(-(-len(members) // options.batch_size))
            batches = map(self._of_members, groups)
        else:
            batches = iter([self._whole])
        if not options.drop_edge:
            return batches
        return (
            replace(one, inputs=one.inputs.without_some_edges(options.drop_edge)) for one in batches
        )

    def pieces(self, wanted: Bools) -> Iterator[Batch]:
        """Batches of bounded size, whose seeds get the outputs that they get in the whole graph."""
        graph, nodes = self._graph, self._nodes_among(wanted)
        if len(nodes) == 0:
            return
        if graph.graph_count > 1:
            fitting = max(1, _PIECE_MEMBER_NODES * graph.graph_count // graph.node_count)
            groups = self._members_holding(nodes).split(min(fitting, _PIECE_MEMBERS))
            yield from map(self._of_members, groups)
        elif self.is_costly and self.reach is not None:
            yield from self.fields(nodes, self.reach)
        else:
            yield self.field(wanted)

    def field(self, wanted: Bools) -> Batch:
        """One batch for these seeds: only what can reach them, if that saves much."""
        nodes, graph = self._nodes_among(wanted), self._graph
        are_few = graph.node_count >= _CUT_FROM_NODES and 0 < 3 * len(nodes) < graph.node_count
        if self.reach is None or not are_few:
            return self._whole
        field = grown(self._senders, [starting_at(nodes)], self.reach)
        is_small = len(field.slots) <= _CUT_UP_TO_SHARE * graph.arc_count
        return replace(self._of_sample(field), recurs=True) if is_small else self._whole

    def fields(self, nodes: Ints, reach: int) -> Iterator[Batch]:
        """`pieces` of a single graph, for outputs that depend on so many hops."""
        size = smallest = -(-len(nodes) // _MOST_PIECES)
        while len(nodes):
            field = grown(self._senders, [starting_at(nodes[:size])], reach)
            if len(field.slots) <= PIECE_ARCS:
                yield self._of_sample(field)
                nodes = nodes[size:]
                size *= 2 if 2 * len(field.slots) <= PIECE_ARCS else 1
            elif size > smallest:
                size //= 2
            else:
                # A few nodes already reach much of the graph, so pieces would only repeat work.
                yield self._whole
                return

    def _nodes_among(self, wanted: Bools) -> Ints:
        return np.flatnonzero(wanted[self._node_rows])

    def _sampled(self, nodes: Ints, sampler: Sampler, options: BatchOptions) -> Iterator[Batch]:
        rng = np.random.default_rng(int(torch.randint(2**31, ())))
        hops = HOPS_FOR_ENDLESS_REACH if self.reach is None else self.reach
        size = options.batch_nodes
        for starts in np.array_split(rng.permutation(nodes), -(-len(nodes) // size)):
            request = Request(self._senders, starts, size, hops, options.fan_out, rng)
            yield self._of_sample(sampler.draw(request))

    def _of_sample(self, sample: Sample) -> Batch:
        whole = self._graph
        nodes = to_tensor(sample.nodes, whole.device)
        arcs = to_tensor(np.sort(self._senders.arc_of_slot[sample.slots]), whole.device)
        part = whole.cut(nodes, arcs)
        if not sample.is_exact:
            # The arcs that were drawn into a node stand in for those that were not.
            heard = replace(part, outside_degree=torch.zeros_like(part.outside_degree)).degree
            boost = torch.where(heard > 0, part.degree / heard, 1)
            part = replace(
                part,
                edge_weight=part.edge_weight * boost[part.edge_index[1]],
                outside_degree=torch.where(heard > 0, 0, part.degree),
            )
        is_seed = np.zeros(len(nodes), dtype=bool)
        is_seed[np.searchsorted(sample.nodes, sample.seeds)] = True
        inputs = Inputs(take_rows(self.inputs.features, nodes), part)
        return Batch(
            inputs, to_tensor(is_seed, whole.device), self._whole.members, reach=self.reach
        )

    def _of_members(self, members: Tensor) -> Batch:
        return _all_seeds(*self._members.take(members))

    def _members_holding(self, nodes: Ints) -> Tensor:
        """Their rows, on the host."""
        return torch.from_numpy(np.flatnonzero(np.bincount(self._member_of_node[nodes])))

    @cached_property
    def _members(self) -> MemberCutter:
        return MemberCutter(self.inputs)

    @cached_property
    def _member_of_node(self) -> Ints:
        return self._graph.member.cpu().numpy()

    @cached_property
    def _whole(self) -> Batch:
        members = torch.arange(self._graph.graph_count, device=self._graph.device)
        return _all_seeds(self.inputs, members)

    @cached_property
    def _senders(self) -> Neighbours:
        return Neighbours(self._graph.edge_index.cpu().numpy()[::-1], self._graph.node_count)


def _all_seeds(inputs: Inputs, members: Tensor) -> Batch:
    return Batch(inputs, torch.ones_like(inputs.graph.node_rows, dtype=torch.bool), members, True)
