"""Every declared architecture, briefly trained on sample graphs under several sets of options."""

from functools import cache
from itertools import cycle

import numpy as np
import pytest

from engine.models.declaration import ARCHITECTURES
from engine.training.predictor import Predictor
from engine.training.settings import refusal
from engine.training.target import Target
from engine.training.task import TASKS
from tests.samples import (
    quick_run,
    random_collection,
    random_graph,
    with_edge_details,
    with_hyperedges,
    with_inner_graphs,
)

GRAPHS = {
    "undirected": ("node", with_inner_graphs(with_edge_details(random_graph(1)))),
    "directed": (
        "node",
        with_inner_graphs(with_edge_details(random_graph(2, directed=True, weighted=True))),
    ),
    "collection": ("graph", with_edge_details(random_collection(graphs=12))),
    "hypergraph": ("node", with_hyperedges(random_graph(5, edges=10, weighted=True))),
}
SHARED_VARIANTS = {
    "deep": {"depth": 3, "residual": True, "normalisation": "batch", "head": "all"},
    "master": {"master_node": True, "normalisation": "layer", "readout": "mean"},
    "max": {"aggregation": "max", "readout": "max"},
    "var": {"aggregation": "var"},
}
OWN_VARIANTS = {
    "diffpool": [("collection", {"levels": 2, "depth": 1, "readout": "sum"})],
    "graphnet": [
        ("undirected", {"update_global": False}),
        ("directed", {"update_global": False, "update_edges": False, "reads": "edges"}),
        ("undirected", {"update_global": False, "update_nodes": False, "reads": "nodes"}),
    ],
    "hgnn": [("undirected", {"depth": 1})],
    "mpnn": [("collection", {"set2set_steps": 2})],
    "rgcn": [("directed", {"inverse": False, "bases": 2}), ("directed", {"master_node": True})],
    "sortpool": [("collection", {"kept_nodes": 3})],
    "subgraph-bag": [
        ("collection", {"policy": "edge-deleted"}),
        ("collection", {"policy": "node-deleted", "sharing": "dss"}),
    ],
    "weave": [("directed", {"distant_pairs": True, "depth": 3}), ("undirected", {"depth": 4})],
}


def _cases_of(model):
    """Each variant on one graph that suits the model, and the defaults on all but a spare one."""
    kinds = [
        kind
        for kind, (task, graph) in GRAPHS.items()
        if refusal(graph, model, TASKS[task]) is None
        and (graph.hyperedges is None or "hyperedges" in model.uses)
    ]
    known = model.options.specs()
    # The deep variant takes the first kind, and does all that the defaults would do there.
    for kind in kinds[1:] if "depth" in known and len(kinds) > 1 else kinds:
        yield kind, "default", {}
    for kind, (name, variant) in zip(cycle(kinds), SHARED_VARIANTS.items()):
        if next(iter(variant)) in known:
            yield kind, name, {key: value for key, value in variant.items() if key in known}
    for index, (kind, variant) in enumerate(OWN_VARIANTS.get(model.name, [])):
        yield kind, f"own{index}", variant


_CASES = {
    f"{model.name}-{kind}-{name}": (model.name, kind, options)
    for model in ARCHITECTURES
    for kind, name, options in _cases_of(model)
}
every_case = pytest.mark.parametrize("case", _CASES)
every_model = pytest.mark.parametrize(
    "case", {model: name for name, (model, _, options) in _CASES.items() if not options}.values()
)


@cache
def predictor_of(case):
    model, kind, options = _CASES[case]
    task, graph = GRAPHS[kind]
    return Predictor(quick_run(graph, model, task, **{"epochs": 2} | options))


def targets_of(graph):
    """Every third item, and the last, which in a single graph is an isolated node."""
    if graph.members:
        return {row: Target(graph=graph.members.ids[row]) for row in range(0, graph.graph_count, 3)}
    rows = [*range(0, graph.node_count, 3), graph.node_count - 1]
    return {row: Target(node=graph.node_ids[row]) for row in rows}


def busiest_node(graph):
    if graph.members:
        return Target("1", graph="g0")
    return Target(graph.node_ids[np.bincount(graph.arcs[0][1]).argmax()])
