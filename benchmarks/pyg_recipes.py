"""The benchmark's work in plain PyG: as its own examples do it, and at its best.

Nothing here calls Hopscope's models. Each function sets up, and returns the work to be timed.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.data import Batch, Data
from torch_geometric.explain import CaptumExplainer, Explainer, GNNExplainer
from torch_geometric.loader import DataLoader
from torch_geometric.nn import MLP, GATConv, GCNConv, GINConv, global_add_pool
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import k_hop_subgraph, to_torch_csr_tensor

from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.graphs.table import Categories
from engine.training.run import Run

Recipe = Literal["example", "best"]
Work = Callable[[], object]
_Given = tuple[Tensor, Tensor, Tensor]
"""Features, an adjacency, and the places of the nodes whose outputs count."""
_NODE_CLASSES = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}


class TwoLayers(nn.Module):
    def __init__(
        self, first: nn.Module, activation: nn.Module, second: nn.Module, dropouts: Sequence[float]
    ) -> None:
        super().__init__()
        self.first, self.activation, self.second = first, activation, second
        self.dropouts = dropouts

    def forward(self, x: Tensor, edge_index: Tensor, weights: Tensor | None = None) -> Tensor:
        hidden = self.activation(self.first(self._drop(x, self.dropouts[0]), edge_index, weights))
        return self.second(self._drop(hidden, self.dropouts[1]), edge_index, weights)

    def _drop(self, states: Tensor, rate: float) -> Tensor:
        if states.layout == torch.strided or not self.training:
            return functional.dropout(states, rate, self.training)
        values = functional.dropout(states.values(), rate)
        return torch.sparse_csr_tensor(
            states.crow_indices(), states.col_indices(), values, states.shape
        )


class GIN(nn.Module):
    """PyG's `examples/mutag_gin.py`, with the sizes and the head of Hopscope's default."""

    def __init__(self, inputs: int, width: int, depth: int, classes: int) -> None:
        super().__init__()
        widths = [inputs] + [width] * depth
        self.convs = nn.ModuleList(GINConv(MLP([*pair, width])) for pair in pairwise(widths))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in range(depth))
        self.head = nn.Linear(depth * width, classes)

    def forward(self, batch: Batch) -> Tensor:
        states = [batch.x]
        for conv, norm in zip(self.convs, self.norms, strict=True):
            states.append(norm(conv(states[-1], batch.edge_index)).relu())
        return self.head(global_add_pool(torch.cat(states[1:], 1), batch.batch, batch.num_graphs))


def node_data(graph: Graph, split: np.ndarray, device: str) -> Data:
    label = graph.node_table.label_column
    assert isinstance(label, Categories)
    return Data(
        x=torch.tensor(Encoding.fit(graph).node_features(graph).toarray()),
        edge_index=torch.tensor(graph.arcs[0]),
        y=torch.tensor(label.codes, dtype=torch.int64),
        trained=torch.tensor(np.flatnonzero(split == Part.TRAIN)),
        held=torch.tensor(np.flatnonzero(split == Part.VALIDATION)),
    ).to(device)


def citation_epoch(data: Data, model: str, recipe: Recipe) -> Work:
    """One step with the papers' settings, then the training and validation accuracy."""
    best, inputs, classes = recipe == "best", data.num_features, int(data.y.max()) + 1
    if model == "gcn":
        network, rate = _gcn(inputs, 16, classes, (0.5, 0.5), normalize=not best), 0.01
    else:
        shared = {"dropout": 0.6, "add_self_loops": not best}
        first, second = GATConv(inputs, 8, 8, **shared), GATConv(64, classes, **shared)
        network, rate = TwoLayers(first, nn.ELU(), second, (0.6, 0.6)), 0.005
    watched = torch.cat([data.trained, data.held])
    training, (features, adjacency, places) = (
        _hand_cut(data, rows, model) if best else (data.x, data.edge_index, rows)
        for rows in (data.trained, watched)
    )
    step, truth = _node_step(network, training, data.y[data.trained], rate, best), data.y[watched]

    def epoch() -> list[float]:
        step()
        network.eval()
        with torch.no_grad():
            right = network(features, adjacency)[places].argmax(dim=1) == truth
        return [float(part.float().mean()) for part in right.tensor_split([len(data.trained)])]

    return epoch


def large_step(data: Data, width: int, dropout: float, recipe: Recipe) -> Work:
    best, classes = recipe == "best", int(data.y.max()) + 1
    network = _gcn(data.num_features, width, classes, (0, dropout), normalize=not best)
    adjacency = _normalised_csr(data) if best else data.edge_index
    return _node_step(network, (data.x, adjacency, data.trained), data.y[data.trained], 0.01, best)


def gin_epoch(run: Run, watched: np.ndarray, recipe: Recipe, device: str) -> Work:
    """The run's training graphs in fresh random batches, then the accuracy on the watched ones."""
    options, best, members = run.settings.options, recipe == "best", _members(run)
    sizes = (members[0].num_features, int(options["width"]), int(options["depth"]))
    network = GIN(*sizes, len(run.objective.names)).to(device)
    optimiser = torch.optim.Adam(network.parameters(), float(options["learning_rate"]), fused=best)
    trained = [members[row] for row in np.flatnonzero(run.split == Part.TRAIN)]
    training = DataLoader(trained, int(options["batch_size"]), shuffle=True)
    scored: Iterable[Batch] = DataLoader([members[row] for row in watched], 256)
    scored = [batch.to(device) for batch in scored] if best else scored

    def epoch() -> float:
        network.train()
        for batch in training:
            optimiser.zero_grad()
            functional.cross_entropy(network(batch.to(device)), batch.y).backward()
            optimiser.step()
        network.eval()
        with torch.no_grad():
            right = [network(batch.to(device)).argmax(dim=1) == batch.y for batch in scored]
        return float(torch.cat(right).float().mean())

    return epoch


def explainer(run: Run, data: Data, method: str, recipe: Recipe) -> Callable[[int], object]:
    """Explains a node of a two-layer GCN that has the run's weights, by features and edges."""
    best = recipe == "best"
    sizes = (data.num_features, int(run.settings.options["width"]), len(run.objective.names))
    network = _gcn(*sizes, (0, 0), normalize=not best).to(data.x.device)
    for index, conv in enumerate((network.first, network.second)):
        names = {name: f"blocks.{index}.layer.conv.{name}" for name in conv.state_dict()}
        conv.load_state_dict({own: torch.tensor(run.weights[ours]) for own, ours in names.items()})
    network.requires_grad_(not best)
    algorithm = GNNExplainer(100)
    if method == "integrated-gradients":
        algorithm = CaptumExplainer("IntegratedGradients", n_steps=50)
    explain = Explainer(network, algorithm, "model", _NODE_CLASSES, "attributes", "object")
    looped, weights = gcn_norm(data.edge_index, num_nodes=data.num_nodes)

    def on_its_subgraph(node: int) -> object:
        nodes, arcs, index, kept = k_hop_subgraph(node, 2, looped, relabel_nodes=True)
        return explain(data.x[nodes], arcs, index=index, weights=weights[kept])

    return on_its_subgraph if best else lambda node: explain(data.x, data.edge_index, index=node)


def _gcn(
    inputs: int, width: int, classes: int, dropouts: Sequence[float], **choices: bool
) -> TwoLayers:
    first, second = GCNConv(inputs, width, **choices), GCNConv(width, classes, **choices)
    return TwoLayers(first, nn.ReLU(), second, dropouts)


def _hand_cut(data: Data, rows: Tensor, model: str) -> _Given:
    """All that reaches these nodes in two hops, with the whole graph's normalisation."""
    looped, weights = gcn_norm(data.edge_index, num_nodes=data.num_nodes)
    nodes, arcs, places, kept = k_hop_subgraph(rows, 2, looped, relabel_nodes=True, directed=True)
    if model == "gcn":
        arcs = _compact(to_torch_csr_tensor(arcs.flip(0), weights[kept], size=len(nodes)))
    return _compact(data.x[nodes].to_sparse_csr()), arcs, places


def _normalised_csr(data: Data) -> Tensor:
    return _compact(gcn_norm(to_torch_csr_tensor(data.edge_index, size=data.num_nodes))[0])


def _compact(matrix: Tensor) -> Tensor:
    """With the 32-bit indices to which torch would otherwise convert it for each product."""
    indices = (matrix.crow_indices().int(), matrix.col_indices().int())
    return torch.sparse_csr_tensor(*indices, matrix.values(), matrix.shape)


def _node_step(network: nn.Module, given: _Given, truth: Tensor, rate: float, fused: bool) -> Work:
    features, adjacency, places = given
    network.to(truth.device)
    optimiser = torch.optim.Adam(network.parameters(), rate, weight_decay=5e-4, fused=fused)

    def step() -> None:
        network.train()
        optimiser.zero_grad()
        functional.cross_entropy(network(features, adjacency)[places], truth).backward()
        optimiser.step()

    return step


def _members(run: Run) -> list[Data]:
    graph = run.graph
    assert graph.members is not None
    label, owner = graph.members.table.label_column, graph.members.of_node
    assert isinstance(label, Categories)
    features, arcs = run.encoding.node_features(graph).toarray(), graph.arcs[0]
    arcs = arcs[:, np.argsort(owner[arcs[0]], kind="stable")]
    nodes, edges = (
        np.searchsorted(owners, np.arange(graph.graph_count + 1))
        for owners in (owner, owner[arcs[0]])
    )
    return [
        Data(
            x=torch.tensor(features[nodes[row] : nodes[row + 1]]),
            edge_index=torch.tensor(arcs[:, edges[row] : edges[row + 1]] - nodes[row]),
            y=torch.tensor([int(code)]),
        )
        for row, code in enumerate(label.codes)
    ]
