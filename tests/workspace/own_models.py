"""Models in the styles that PyG users write, as a script for `hopscope open`."""

import torch
from torch import nn
from torch.nn import functional
from torch_geometric import nn as gnn
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub


class CachedGCN(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = gnn.GCNConv(34, 8, cached=True), gnn.GCNConv(8, 4, cached=True)

    def forward(self, x, edge_index, edge_weight=None):
        hidden = self.first(x, edge_index, edge_weight).relu()
        return self.second(functional.dropout(hidden, 0.5, self.training), edge_index, edge_weight)


class GATOnData(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = gnn.GATConv(34, 4, heads=2), gnn.TransformerConv(8, 4)

    def forward(self, data):
        hidden = functional.elu(self.first(data.x, data.edge_index))
        return self.second(hidden, data.edge_index).log_softmax(dim=1)


class Differences(gnn.MessagePassing):
    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x)

    def message(self, x_i, x_j):
        return (x_j - x_i).tanh()


class Centred(nn.Module):
    """Subtracts the mean of all nodes, so no neighbourhood is enough."""

    def __init__(self):
        super().__init__()
        self.encode, self.mix = nn.Linear(34, 4), Differences(aggr="mean")

    def forward(self, x, edge_index):
        hidden = self.mix(self.encode(x), edge_index)
        return (hidden - hidden.mean(dim=0)).softmax(dim=1)


class GraphClassifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.body, self.head = gnn.GIN(3, 8, 2), nn.Linear(8, 1)

    def forward(self, x, edge_index, batch):
        return self.head(gnn.global_add_pool(self.body(x, edge_index), batch)).squeeze(1)


def club():
    data = KarateClub()[0]
    data.edge_index = torch.cat([torch.tensor([[4], [4]]), data.edge_index], dim=1)
    data.test_mask = ~data.train_mask
    return data


def gcn():
    torch.manual_seed(0)
    model, data = CachedGCN(), club()
    data.edge_weight = 1 + data.edge_index.sum(dim=0) / 30
    model(data.x, data.edge_index, data.edge_weight)
    return model, data


def gat():
    torch.manual_seed(0)
    return GATOnData(), club()


def centred():
    torch.manual_seed(0)
    return Centred(), club()


def gin():
    torch.manual_seed(0)
    path = torch.tensor([[0, 1, 1, 2, 2, 3], [1, 0, 2, 1, 3, 2]])
    graphs = [Data(torch.randn(4, 3), path, y=torch.tensor([row % 2])) for row in range(6)]
    return GraphClassifier(), graphs
