"""The same graph with its nodes listed in another order, and what models make of that."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from sklearn.neural_network import MLPClassifier

from engine.errors import UserError
from engine.figures.heatmaps import node_matrix
from engine.figures.predictions import Predictions, prediction_scene
from engine.figures.spectrum.piece import View
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Part
from engine.graphs.table import Categories
from engine.spectral.laplacian import adjacency_of
from engine.training.predictor import Predictor
from engine.training.run import Run

READERS = ("GNN", "MLP on A")
_MOST_NODES = 60


@dataclass(frozen=True, eq=False)
class Listing:
    """The run's graph in one order. Shuffle 0 is the order on which it was trained."""

    run: Run
    shuffle: int

    def __post_init__(self) -> None:
        graph = self.run.graph
        fits = self.run.settings.task == "node" and self.run.objective.kind == "classes"
        if not fits or graph.graph_count > 1 or graph.node_count > _MOST_NODES:
            raise UserError(f"This needs a model that classifies up to {_MOST_NODES} nodes.")

    @property
    def order(self) -> Ints:
        """For each row of the new list, the node's row in the old."""
        rows = np.arange(self.run.graph.node_count)
        return np.random.default_rng(self.shuffle).permutation(rows) if self.shuffle else rows

    @property
    def adjacency(self) -> Floats:
        return adjacency_of(self.run.graph.take_nodes(self.order)).toarray()

    def by_row(self, reader: str) -> Floats:
        """Class probabilities, from a model that is handed the graph in this order."""
        if reader not in READERS:
            raise UserError(f'Name the reader as GNN or as "MLP on A", not as {reader}.')
        if reader == "GNN":
            return Predictor(self.run, self.run.graph.take_nodes(self.order)).predict_all()
        return _row_reader(self.run).predict_proba(self.adjacency)

    def by_node(self, reader: str) -> Floats:
        return self.by_row(reader)[np.argsort(self.order)]

    def changed(self, reader: str) -> Ints:
        """The nodes whose predicted class is not what it was."""
        before = Listing(self.run, 0).by_row(reader).argmax(axis=1)
        return np.flatnonzero(self.by_node(reader).argmax(axis=1) != before)


@lru_cache(4)
def _row_reader(run: Run) -> MLPClassifier:
    """An MLP that tells a node's class from its row of A, trained on the run's training nodes."""
    label, trains = run.graph.node_table.label_column, run.split == Part.TRAIN
    assert isinstance(label, Categories)
    network = MLPClassifier((32,), solver="lbfgs", max_iter=2000, random_state=run.settings.seed)
    return network.fit(Listing(run, 0).adjacency[trains], label.codes[trains])


def order_view(listing: Listing, reader: str, node: str) -> View:
    """The node's row is outlined in the matrix, wherever the shuffle has put it."""
    run, order = listing.run, listing.order
    rows = [str(row) for row in range(len(order))]
    places = np.argsort(order)
    graph = replace(run.graph, node_names=tuple(rows[place] for place in places))
    predicted, changed = listing.by_node(reader), listing.changed(reader)
    scene = prediction_scene(graph, Predictions("node", run.objective, predicted))
    scene = replace(
        scene,
        nodes=replace(scene.nodes, glow=np.isin(np.arange(len(order)), changed) * 1.0),
        caption="Each node shows its row in the list",
    )
    chart = node_matrix(listing.adjacency, rows, "Row %s, column %s", places[graph.node_row(node)])
    pooled = ", ".join(f"{total:.3f}" for total in predicted.sum(axis=0))
    return View(
        scene,
        chart.update_traces(showscale=False),
        f"Above is A in this order. All nodes’ class probabilities, added up: {pooled}.",
        f"{len(changed)} of {len(order)} nodes get another class than in the first order.",
    )
