"""Training on Cora with plain PyG: as its own examples do it, and with care."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATConv, GCNConv
from torch_geometric.utils import to_torch_csr_tensor

from engine.graphs.encoding import Encoding
from engine.graphs.record import Graph, Part
from engine.graphs.table import Categories


class TwoLayers(nn.Module):
    def __init__(
        self, first: nn.Module, activation: nn.Module, second: nn.Module, dropout: float
    ) -> None:
        super().__init__()
        self.first, self.activation, self.second, self.dropout = first, activation, second, dropout

    def forward(self, features: Tensor, adjacency: Tensor) -> Tensor:
        hidden = self.activation(self.first(self._drop(features), adjacency))
        return self.second(self._drop(hidden), adjacency)

    def _drop(self, states: Tensor) -> Tensor:
        if states.layout == torch.strided:
            return functional.dropout(states, self.dropout, self.training)
        values = functional.dropout(states.values(), self.dropout, self.training)
        return torch.sparse_csr_tensor(
            states.crow_indices(), states.col_indices(), values, states.shape
        )


def pyg_epoch(graph: Graph, model: str, careful: bool) -> Callable[[], None]:
    """One training step, then accuracy on the three parts, with the papers' settings.

    With `careful`, features are CSR, and GCN has a CSR adjacency and caches its normalisation.
    """
    label = graph.node_table.label_column
    assert isinstance(label, Categories)
    features = torch.tensor(Encoding.fit(graph).node_features(graph).toarray())
    truth, adjacency = torch.tensor(label.codes), torch.tensor(graph.arcs[0])
    masks = [torch.tensor(graph.split == part) for part in (Part.TRAIN, Part.VALIDATION, Part.TEST)]
    inputs, classes = features.shape[1], len(label.categories)
    if careful:
        features = features.to_sparse_csr()
    if model == "gcn":
        adjacency = to_torch_csr_tensor(adjacency) if careful else adjacency
        first, second = GCNConv(inputs, 16, cached=careful), GCNConv(16, classes, cached=careful)
        network, rate = TwoLayers(first, nn.ReLU(), second, 0.5), 0.01
    else:
        first, second = GATConv(inputs, 8, 8, dropout=0.6), GATConv(64, classes, dropout=0.6)
        network, rate = TwoLayers(first, nn.ELU(), second, 0.6), 0.005
    optimiser = torch.optim.Adam(network.parameters(), lr=rate, weight_decay=5e-4)

    def epoch() -> None:
        network.train()
        optimiser.zero_grad()
        functional.cross_entropy(network(features, adjacency)[masks[0]], truth[masks[0]]).backward()
        optimiser.step()
        network.eval()
        with torch.no_grad():
            right = network(features, adjacency).argmax(dim=1) == truth
        for mask in masks:
            right[mask].float().mean().item()

    return epoch
