"""The small social networks that come with NetworkX."""

import networkx as nx
import numpy as np

from engine.graphs.datasets.declaration import Dataset
from engine.graphs.record import Graph, Hyperedges, Source
from engine.graphs.table import Categories, Numbers, Table
from engine.options import Options

_ADDRESS = "https://networkx.org/documentation/stable/reference/generators.html"
_STRUCTURAL_LABEL = (
    "The data has no classes of its own. These are groups found by greedy modularity "
    "maximisation, each named after {}, so they follow from the structure."
)


def _counted_ties(network: nx.Graph, count_name: str, label: Categories, *notes: str) -> Graph:
    """The unweighted network that people know, with its counts kept for display."""
    rows = nx.convert_node_labels_to_integers(network)
    ties = np.array(list(rows.edges(data="weight")))
    return Graph.build(
        network.name,
        [str(node) for node in network],
        ties[:, :2],
        node_table=Table((label,), label=label.name),
        edge_table=Table((Numbers(count_name, ties[:, 2].astype(float)),)),
        notes=notes,
    )


def _groups(network: nx.Graph, nodes: list[str], weight: str | None) -> Categories:
    group_of: dict[str, str] = {}
    for group in nx.community.greedy_modularity_communities(network, weight=weight):
        centre = max(sorted(group), key=lambda node: network.degree(node, weight=weight))
        group_of |= dict.fromkeys(group, f"{centre}'s group")
    return Categories.from_texts("group", [group_of[node] for node in nodes])


def _karate(_: Options) -> Graph:
    network = nx.karate_club_graph()
    clubs = Categories.from_texts("club", [club for _, club in network.nodes(data="club")])
    return _counted_ties(network, "shared activities", clubs)


def _les_miserables(_: Options) -> Graph:
    network = nx.les_miserables_graph()
    note = _STRUCTURAL_LABEL.format("its most connected character")
    return _counted_ties(
        network, "shared chapters", _groups(network, list(network), "weight"), note
    )


def _southern_women(_: Options) -> Graph:
    network = nx.davis_southern_women_graph()
    women, events = network.graph["top"], network.graph["bottom"]
    attended = nx.bipartite.biadjacency_matrix(network, women, events)
    label = _groups(nx.bipartite.weighted_projected_graph(network, women), women, "weight")
    return Graph.build(
        "Southern women",
        women,
        [],
        node_table=Table((label,), label=label.name),
        hyperedges=Hyperedges(tuple(events), np.array(attended.nonzero(), dtype=np.int64)),
        notes=(_STRUCTURAL_LABEL.format("the woman who met others most often"),),
    )


KARATE = Dataset(
    "karate",
    "Karate club",
    "34 members of a club that split in two: predict who went with whom.",
    Source("Zachary (1977), from NetworkX", _ADDRESS),
    _karate,
)
LES_MISERABLES = Dataset(
    "les-miserables",
    "Les Misérables",
    "77 characters of the novel, joined when they appear in the same chapter.",
    Source("Knuth (1993), from NetworkX", _ADDRESS),
    _les_miserables,
)
SOUTHERN_WOMEN = Dataset(
    "southern-women",
    "Southern women",
    "A hypergraph of 18 women, in which each of 14 social events joins those who came.",
    Source("Davis, Gardner and Gardner (1941), from NetworkX", _ADDRESS),
    _southern_women,
)
