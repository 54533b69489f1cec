"""Predictions drawn at random, for methods that look beyond one target."""

import numpy as np

from engine.graphs.arrays import Ints
from engine.training.predictor import Predictor
from engine.training.target import Target


def sample_targets(predictor: Predictor, count: int, rng: np.random.Generator) -> list[Target]:
    """Up to `count` distinct items of the predictor's graph."""
    total = predictor.task.item_count(predictor.graph)
    return targets_at(predictor, rng.choice(total, min(count, total), replace=False))


def targets_at(predictor: Predictor, rows: Ints) -> list[Target]:
    """The items in these rows: of nodes, edges or graphs, as the task has it."""
    graph, item = predictor.graph, predictor.task.item
    members, ids = graph.members, graph.node_ids

    def member_of(node: int) -> str | None:
        return members.ids[members.of_node[node]] if members else None

    def target_at(row: int) -> Target:
        if item == "graph":
            return Target(graph=members.ids[row] if members else None)
        if item == "node":
            return Target(node=ids[row], graph=member_of(row))
        source, target = graph.edges[:, row]
        return Target(link=(ids[source], ids[target]), graph=member_of(source))

    return [target_at(row) for row in rows.tolist()]
