"""How a file is to be understood."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum


class Layout(StrEnum):
    """What the rows of a table are."""

    EDGES = "Edge list"
    MATRIX = "Adjacency matrix"
    TRIPLES = "Triples"
    HYPEREDGES = "Hyperedges"
    MOLECULES = "Molecules"


@dataclass(frozen=True)
class Choices:
    """None means "work it out"; an empty name means "no such column"."""

    layout: Layout | None = None
    sheet: str | None = None
    header: bool | None = None
    node_header: bool | None = None
    decimal: str | None = None
    source: str | None = None
    """In a table of hyperedges, the node."""
    target: str | None = None
    """In a table of hyperedges, the hyperedge."""
    weight: str | None = None
    edge_type: str | None = None
    directed: bool | None = None
    keep_repeats: bool | None = None
    """Keep repeated edges as parallel ones, in place of merging them."""
    node_id: str | None = None
    """In a table of molecules, the column that names each."""
    display_name: str | None = None
    parent: str | None = None
    smiles: str | None = None
    label: str | tuple[str, ...] | None = None
    """A column of the graphs, nodes or edges; or several yes/no columns."""
    edge_label: str | None = None
    features: tuple[str, ...] | None = None

    def over(self, others: Choices) -> Choices:
        """These choices, with the others wherever these leave the matter open."""
        return replace(others, **{key: one for key, one in vars(self).items() if one is not None})

    @property
    def label_names(self) -> tuple[str, ...]:
        """Columns that are wanted as labels, and so must be given no other part."""
        labels = self.label if isinstance(self.label, tuple) else (self.label,)
        return tuple(name for name in (*labels, self.edge_label) if name)


@dataclass(frozen=True)
class Offered:
    """What each choice may be."""

    layouts: tuple[Layout, ...] = ()
    sheets: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """For the source, target, weight, edge type and SMILES."""
    node_columns: tuple[str, ...] = ()
    """For the id, display name and parent."""
    labels: tuple[str, ...] = ()
    edge_labels: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
