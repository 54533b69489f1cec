"""What the accuracy benchmark measures."""

from dataclasses import dataclass
from typing import Literal

from engine.models.presets import NAMED_PRESETS


@dataclass(frozen=True)
class Row:
    data: str
    model: str
    task: str
    protocol: Literal["published split", "random splits", "folds"]
    floor: float | None = None
    """The least that we accept, or for an error the most."""
    published: str = ""
    preset: str | None = None


def _on_public_split(data: str, model: str, floor: float | None = None, published: str = "") -> Row:
    return Row(data, model, "node", "published split", floor, published)


ROWS = (
    _on_public_split("cora", "gcn", 0.81, "81.5"),
    _on_public_split("cora", "gat", 0.82, "83.0"),
    _on_public_split("cora", "cheb", 0.795, "81.2"),
    _on_public_split("cora", "cgnn", 0.825, "84.2 †"),
    _on_public_split("cora", "cgnn-mixing", 0.82, "83.9 †"),
    _on_public_split("cora", "lanczos", 0.785, "79.5"),
    _on_public_split("cora", "ada-lanczos", 0.785, "80.4"),
    _on_public_split("cora", "dgi", 0.815, "82.3"),
    _on_public_split("cora", "deepwalk", 0.67, "67.2"),
    Row(
        "cora",
        NAMED_PRESETS["cora-best"].model,
        "node",
        "published split",
        0.84,
        preset="cora-best",
    ),
    _on_public_split("citeseer", "gcn", 0.70, "70.3"),
    _on_public_split("citeseer", "gat", 0.71, "72.5"),
    Row("cora", "vgae", "link", "random splits", 0.90, "0.914"),
    Row("mutag", "gin", "graph", "folds", 0.80, "89.4 ‡"),
    Row("proteins", "sortpool", "graph", "folds", 0.71, "72.9"),
    Row("proteins", "diffpool", "graph", "folds", 0.71, "73.7"),
    Row("proteins", "sagpool", "graph", "folds", 0.71, "71.9"),
    Row("esol", "mpnn", "graph", "random splits", 0.80),
    _on_public_split("cora", "sage"),
    _on_public_split("cora", "hgnn", published="81.6 †"),
    Row("cora", "gae", "link", "random splits", published="0.910 †"),
    Row("communities", "gatv2", "node", "random splits"),
    Row("communities", "transformer", "node", "random splits"),
    Row("communities", "spectral", "node", "random splits"),
    Row("communities", "node2vec", "cluster", "random splits"),
    Row("nested-motifs", "nested", "node", "random splits"),
    Row("mutag", "rgcn", "graph", "folds"),
    Row("mutag", "graphnet", "graph", "folds"),
    Row("mutag", "weave", "graph", "folds"),
    Row("mutag", "subgraph-bag", "graph", "folds"),
)
