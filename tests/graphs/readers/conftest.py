import pytest

from engine.graphs.readers import Choices, Upload, read_graph


@pytest.fixture(scope="session")
def read():
    """Reads text or bytes as a file of this name, with an optional node table."""

    def upload(name, content):
        return Upload(name, content.encode() if isinstance(content, str) else content)

    def read(content, nodes=None, name="edges.csv", **choices):
        node_file = None if nodes is None else upload("nodes.csv", nodes)
        return read_graph(upload(name, content), node_file, Choices(**choices))

    return read


@pytest.fixture(scope="session")
def edges_of():
    """A graph's edges as (source id, target id), with the weight if there is one."""

    def edges_of(graph):
        pairs = [(graph.node_ids[u], graph.node_ids[v]) for u, v in graph.edges.T]
        if graph.weights is None:
            return pairs
        return [(*pair, weight) for pair, weight in zip(pairs, graph.weights.tolist(), strict=True)]

    return edges_of
