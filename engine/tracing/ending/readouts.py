"""How each kind of network makes one vector of a whole graph's states."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
import torch
from scipy import special
from torch import nn

from engine.graphs.arrays import Floats
from engine.graphs.record import Graph
from engine.models.architectures.diffpool import DiffPool
from engine.models.architectures.graphnet import GraphNet
from engine.models.architectures.mpnn import MPNN
from engine.models.architectures.sagpool import SAGPool
from engine.models.architectures.subgraph_bag import SubgraphBag
from engine.models.architectures.weave import Weave
from engine.models.quantities import Given, Quantity, applied, as_array, joined
from engine.models.stack import Stack
from engine.models.update import linear
from engine.tracing.copies import copy_names
from engine.tracing.ending.chapter import Cast, Chapter, Group
from engine.tracing.ending.clusters import levels_of
from engine.tracing.recorder import LayerCall, Passes

_VERBS = {
    "sum": "are added up",
    "mean": "are averaged",
    "max": "give each channel its largest value",
}


@dataclass(frozen=True, eq=False)
class Readouts:
    """A recorded pass over one whole graph."""

    graph: Graph
    calls: list[LayerCall]
    passes: Passes
    cast: Cast

    def of(self, network: nn.Module, row: int, copy: int | None) -> list[Chapter]:
        """The last chapter gives the graph's vector. None is known of a user's own network."""
        match network:
            case DiffPool():
                return self._by_clusters(network, row)
            case SAGPool():
                return [self._by_kept_nodes()]
            case SubgraphBag():
                return self._by_copies(network, copy or 0)
            case MPNN(set2set=nn.Module() as set2set):
                return [self._by_attention(network, set2set)]
            case Stack() | MPNN() | Weave() | GraphNet():
                return [self._plain(network)]
        return []

    def _chapter(self, caption: str, vector: Quantity) -> Chapter:
        return Chapter.of(
            "Readout", caption, self.cast.whole, vector.named("h_G", "graph’s vector")
        )

    def _read_states(self, network: Stack | MPNN | Weave | GraphNet) -> tuple[Floats, str]:
        history = [call.output for call in self.calls]
        if isinstance(network, GraphNet):
            history = [self.passes[block][0].output[1] for block in network.blocks]
        if network.options.head == "all":
            return as_array(torch.cat(history, dim=1)), "all layers’ states, side by side"
        return as_array(history[-1]), "last state"

    def _plain(self, network: Stack | MPNN | Weave | GraphNet) -> Chapter:
        rows, how = np.arange(self.graph.node_count), network.options.readout
        states, title = self._read_states(network)
        vector: Quantity = self.cast.read_out(how, rows, states[rows], title)
        if isinstance(network, GraphNet) and network.global_width:
            whole = Given.of("u", "global state", self.passes[network.blocks[-1]][0].output[2])
            vector = joined(vector.named("r", "the nodes’ readout"), whole)
        return self._chapter(f"The states of all {len(rows):,} nodes {_VERBS[how]}", vector)

    def _by_attention(self, network: MPNN, set2set: nn.Module) -> Chapter:
        """Set2Set's last round."""
        states, title = self._read_states(network)
        states = states[: self.graph.node_count]
        query = as_array(self.passes[set2set][0].output[0, : states.shape[1]])
        weights = Given.of("α_j", "softmax of query · state", special.softmax(states @ query))
        read = self.cast.read_out("sum", np.arange(len(states)), states, title, weights)
        vector = joined(
            Given.of("q", "Set2Set’s last query", query), read.named("r", "what it reads")
        )
        return self._chapter("Set2Set weighs each node by its match with a learned query", vector)

    def _by_kept_nodes(self) -> Chapter:
        levels = [
            self._of_kept_nodes(layer, scorer, number)
            for number, (layer, scorer) in enumerate(
                zip(self.calls[::2], self.calls[1::2], strict=True), start=1
            )
        ]
        caption = "The kept nodes’ maximum and mean, summed over the levels"
        return self._chapter(caption, reduce(add, levels))

    def _of_kept_nodes(self, layer: LayerCall, scorer: LayerCall, level: int) -> Quantity:
        assert scorer.kept_rows is not None
        rows = scorer.graph.node_rows.cpu().numpy()
        kept = np.isin(rows, scorer.kept_rows.cpu().numpy())
        states, scores = as_array(layer.output)[kept], as_array(scorer.output)[kept]

        def carry(place: int) -> Quantity:
            gate = applied("tanh", Given.of("z_j", "score", scores[place]))
            return gate * Given.of("h_j", "state", states[place])

        return joined(
            *(
                self.cast.gather(how, rows[kept], states * np.tanh(scores), carry).named(
                    f"{letter}^{level}", f"{noun} at level {level}"
                )
                for how, letter, noun in (("max", "m", "maximum"), ("mean", "a", "mean"))
            )
        )

    def _by_clusters(self, network: DiffPool, row: int) -> list[Chapter]:
        levels, how = levels_of(network, self.passes, self.cast, row), network.options.readout
        parts = (
            self.cast.read_out(how, level.slots, level.states, "state").named(
                f"r^{number}", f"readout of level {number}’s clusters" if number else "of the nodes"
            )
            for number, level in enumerate(levels)
        )
        readout = self._chapter(f"At each level, the states {_VERBS[how]}", joined(*parts))
        return [*(chapter for level in levels for chapter in level.chapters), readout]

    def _by_copies(self, network: SubgraphBag, copy: int) -> list[Chapter]:
        bag = next(call.graph for call in self.calls if call.graph.copies is not None)
        cast, how = self.cast, network.options.readout
        rows, member = bag.node_rows.cpu().numpy(), bag.member.cpu().numpy()
        names = copy_names(bag, self.graph)
        slots = cast.join([Group(name, rows[member == one]) for one, name in enumerate(names)])
        history = [self.passes[block][0].output for block in network.blocks]
        states = as_array(network.options.read_from(history))[member == copy]
        mean = cast.read_out("mean", rows[member == copy], states, "state in this copy")
        own = applied("ReLU", linear(network.of_copy, mean.named("a_i", "mean state")))
        vectors = as_array(self.passes[network.of_copy][0].output.relu())
        caption = f"The copy {names[copy]} becomes one vector"
        return [
            Chapter.of("Copy", caption, int(slots[copy]), own.named("h_i", "copy’s vector")),
            self._chapter(
                f"The vectors of all {len(slots):,} copies {_VERBS[how]}",
                cast.read_out(how, slots, vectors, "copy’s vector"),
            ),
        ]
