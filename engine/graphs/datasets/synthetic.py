"""Single graphs that the generators make."""

from engine.graphs.datasets.declaration import Dataset
from engine.graphs.generators.communities import CommunityOptions, communities
from engine.graphs.generators.motifs import MotifOptions, planted_motifs
from engine.graphs.record import Source

_GNNEXPLAINER = Source(
    "Generated after Ying et al. (2019)", "https://github.com/RexYing/gnn-model-explainer"
)

COMMUNITIES = Dataset(
    "communities",
    "Communities",
    "Four blocks of 75 nodes whose noisy features alone are not enough: neighbours help.",
    Source("Generated: a planted partition with Gaussian features"),
    communities,
    options=CommunityOptions(),
)
BA_SHAPES = Dataset(
    "ba-shapes",
    "BA-Shapes",
    "80 houses planted on a scale-free graph: predict each node's place in a house.",
    _GNNEXPLAINER,
    planted_motifs,
    options=MotifOptions(motifs=80, base_nodes=300, attachments=5, noise=0.01),
)
TREE_CYCLES = Dataset(
    "tree-cycles",
    "Tree-Cycles",
    "60 six-cycles planted on a binary tree: predict which nodes lie on a cycle.",
    _GNNEXPLAINER,
    planted_motifs,
    options=MotifOptions("six-cycle", 60, "tree", 511, second_links=0.5, noise=0.01),
)
