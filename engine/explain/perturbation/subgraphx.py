"""SubgraphX (Yuan et al., 2021): a tree search for the connected subgraph that matters most."""

from __future__ import annotations

from dataclasses import dataclass
from math import sqrt

import networkx as nx
import torch
from torch import Tensor

from engine.explain.budget import BudgetOptions
from engine.explain.declaration import Explainer, Findings, Report, Scores, Step
from engine.explain.deletion import outputs_keeping
from engine.explain.parts import Parts
from engine.explain.probe import Probe
from engine.explain.progress import stage
from engine.options import option

_EXPLORATION = 10
_MOST_COALITIONS = 20
_MOST_NODES = 32
_AFFORDED_DESCENTS = 3

Nodes = frozenset[int]


@dataclass(frozen=True)
class SubgraphXOptions(BudgetOptions):
    size: int = option(5, "Nodes", "The most that the subgraph may have.", low=1, high=30)
    rollouts: int = option(20, "Rollouts", "Descents of the search tree.", low=1, high=1000)
    children: int = option(8, "Moves", "Tried from each subgraph.", low=1, high=50, rare=True)


@dataclass(eq=False)
class _State:
    nodes: Nodes
    worth: float
    visits: int = 0
    reward: float = 0.0
    children: list[_State] | None = None


class _Tree:
    """A move drops one node, and keeps what stays joined to the target, or the largest piece."""

    def __init__(self, probe: Probe, options: SubgraphXOptions, report: Report) -> None:
        self._probe, self._options, self._report = probe, options, report
        self.passes, self.spent = options.passes(probe), 0
        is_graph = probe.predictor.task.item == "graph"
        self._anchors = frozenset(() if is_graph else probe.field.anchors.tolist())
        self.size = max(options.size, len(self._anchors))
        self._graph = nx.empty_graph(len(probe.node_rows))
        self._graph.add_edges_from(probe.ends.T.tolist())
        everyone = frozenset(self._graph)
        whole = self._joined(everyone) if self._anchors else everyone
        levels = min(_MOST_NODES - self.size, self.passes // (4 * options.children))
        self.whole_size = len(whole)
        start = whole if len(whole) <= self.size + levels else self._grow(self.size + levels)
        descent = 2 * options.children * max(1, len(start) - self.size)
        count = max(1, min(_MOST_COALITIONS, self.passes // (_AFFORDED_DESCENTS * descent)))
        # All subgraphs meet the same coalitions, so that their differences are not noise.
        rng = probe.rng()
        self._coalitions = torch.tensor(rng.random((count, len(everyone))) < 0.5)
        self._states: dict[Nodes, _State] = {}
        (self.root,) = self._meet([start])

    def descend(self) -> list[_State]:
        """One rollout, down to a subgraph that is small enough."""
        path = [self.root]
        while children := self._children(path[-1]):
            boldness = _EXPLORATION * sqrt(sum(child.visits for child in children) or 1)
            # Measured from the worst sibling, since the rule needs a prior of zero or more.
            floor = min(child.worth for child in children)
            path.append(max(children, key=lambda child: _promise(child, floor, boldness)))
        for state in path:
            state.visits, state.reward = state.visits + 1, state.reward + path[-1].worth
        return path

    def mask(self, nodes: Nodes) -> Tensor:
        mask = torch.zeros(len(self._graph), dtype=torch.bool)
        mask[list(nodes)] = True
        return mask

    def outputs(self, present: Tensor, report: Report | None = None) -> Tensor:
        """An absent node loses its edges and its values."""
        edges = present[:, self._probe.ends.cpu()].all(dim=1)
        return outputs_keeping(self._probe, edges, present, report=report).cpu()

    def _children(self, state: _State) -> list[_State]:
        if state.children is None:
            moves: dict[Nodes, None] = {}
            if len(state.nodes) > self.size or state.nodes != self._joined(state.nodes):
                degrees = dict(self._graph.subgraph(state.nodes).degree)
                for node in sorted(
                    state.nodes - self._anchors, key=lambda one: (degrees[one], one)
                ):
                    moves[self._joined(state.nodes - {node})] = None
                    if len(moves) == self._options.children:
                        break
            state.children = self._meet(list(moves))
        return state.children

    def _meet(self, subgraphs: list[Nodes]) -> list[_State]:
        """A subgraph's worth is the mean of f(C ∪ S) − f(C ∖ S) over the coalitions C."""
        if new := [nodes for nodes in subgraphs if nodes not in self._states]:
            masks = torch.stack([self.mask(nodes) for nodes in new])[:, None]
            present = torch.stack([self._coalitions | masks, self._coalitions & ~masks])
            present = present | self.mask(self._anchors)
            outputs = self.outputs(present.flatten(0, 2), self._spend(present.shape[:3].numel()))
            inside, outside = self._probe.quantity_of(outputs).view(present.shape[:3]).mean(dim=2)
            for nodes, worth in zip(new, (inside - outside).tolist(), strict=True):
                self._states[nodes] = _State(nodes, worth)
        return [self._states[nodes] for nodes in subgraphs]

    def _joined(self, nodes: Nodes) -> Nodes:
        pieces = list(nx.connected_components(self._graph.subgraph(nodes)))
        if self._anchors:
            return frozenset().union(*(piece for piece in pieces if piece & self._anchors))
        return frozenset(max(pieces, key=lambda piece: (len(piece), -min(piece))))

    def _grow(self, size: int) -> Nodes:
        """A connected start within a large field, from the nodes whose absence costs the most."""
        tried = Parts.of(self._probe, "nodes").order[: max(1, self.passes // 4)]
        present = torch.arange(len(self._graph)) != tried[:, None]
        left = self._probe.quantity_of(self.outputs(present, self._spend(len(tried))))
        rank = {node: place for place, node in enumerate(tried[left.argsort(stable=True)].tolist())}
        nodes = set(self._anchors or [next(iter(rank))])
        while len(nodes) < size and (rim := nx.node_boundary(self._graph, nodes)):
            nodes.add(min(rim, key=lambda node: (rank.get(node, len(rank)), node)))
        return frozenset(nodes)

    def _spend(self, passes: int) -> Report:
        self.spent += passes
        return stage(self._report, self.spent - passes, self.spent, self.passes)


def _promise(state: _State, floor: float, boldness: float) -> float:
    mean = state.reward / state.visits if state.visits else state.worth
    return mean + boldness * (state.worth - floor) / (1 + state.visits)


def _run(probe: Probe, options: SubgraphXOptions, report: Report) -> Findings:
    tree = _Tree(probe, options, report)
    paths = [tree.descend()]
    dearest = tree.spent
    while len(paths) < options.rollouts and tree.spent + dearest <= tree.passes:
        paths.append(tree.descend())
    notes = []
    if len(tree.root.nodes) < tree.whole_size:
        notes.append(
            f"The search began from {len(tree.root.nodes)} of the {tree.whole_size:,} nodes: "
            "joined ones whose absence costs the most."
        )
    if len(paths) < options.rollouts:
        notes.append(f"The budget allowed {len(paths)} of {options.rollouts} rollouts.")
    best = max(paths, key=lambda path: path[-1].worth)
    scale = "The subgraph scores 1, and other nodes up to a half, by how late they were dropped."
    return Findings(_steps(probe, tree, best), notes=(scale, *notes), partial=bool(notes))


def _steps(probe: Probe, tree: _Tree, path: list[_State]) -> list[Step]:
    masks = torch.stack([tree.mask(state.nodes) for state in path])
    outputs, masks = tree.outputs(masks), masks.to(probe.intact.device)
    steps = []
    for index, (state, mask) in enumerate(zip(path, masks, strict=True)):
        nodes = torch.where(mask, 1, masks[:index].sum(dim=0) / (2 * len(path)))
        prediction = probe.prediction(outputs[index])
        steps.append(
            Step(
                f"Keeping {len(state.nodes)} of the nodes: {probe.describe(prediction)}",
                Scores(nodes[probe.ends].amin(dim=0), nodes),
                prediction,
                edges_off=~mask[probe.ends].all(dim=0),
                nodes_off=~mask,
            )
        )
    return steps


SUBGRAPHX = Explainer(
    name="subgraphx",
    title="SubgraphX",
    family="perturbation",
    summary="Searches for the small connected subgraph that adds the most to the prediction.",
    signed=False,
    options=SubgraphXOptions,
    run=_run,
    slow=True,
    scored=("edges", "nodes"),
    seeded=True,
)
