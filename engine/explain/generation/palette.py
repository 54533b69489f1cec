"""The nodes and edges that a grown graph may be made of, and the moves that it may make."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations, product

import networkx as nx
import numpy as np

from engine.graphs.features import side_by_side
from engine.graphs.molecules import BOND_TYPES, molecule_collection
from engine.graphs.record import Graph, Members
from engine.graphs.table import Table
from engine.training.predictor import Predictor

_MOST_KINDS = 16
_MOST_ELEMENTS = 8
_MOST_EDGE_KINDS = 4
_NODES_LOOKED_AT = 2000
_SMALLEST_RING = 5
_BOND_ORDERS = {name: order for order, name in enumerate(BOND_TYPES[:3], 1)}


@dataclass(frozen=True)
class Sketch:
    """A graph whose nodes and edges are each a copy of one in the data, by its record row."""

    nodes: tuple[int, ...]
    edges: tuple[tuple[int, int, int], ...] = ()
    """A source, a target, and the row."""


class Palette:
    """The commonest kinds of node, and an edge of each type that the model can tell apart."""

    def __init__(self, predictor: Predictor, rng: np.random.Generator) -> None:
        self._graph = predictor.task.visible(predictor.graph)
        self._predictor = predictor
        self.node_kinds = self._node_kinds(rng)
        self.edge_kinds = self._edge_kinds()

    def moves(self, sketch: Sketch, most_nodes: int) -> Iterator[Sketch]:
        """With one more edge: between two of its nodes, or to a new one."""
        count, joined = len(sketch.nodes), {frozenset(edge[:2]) for edge in sketch.edges}
        for source, target in permutations(range(count + (count < most_nodes)), 2):
            if frozenset((source, target)) in joined or (
                source > target and not self._graph.directed
            ):
                continue
            added = [(kind,) for kind in self.node_kinds] if count in (source, target) else [()]
            for node, row in product(added, self.edge_kinds):
                grown = Sketch(sketch.nodes + node, (*sketch.edges, (source, target, row)))
                if self.allows(grown):
                    yield grown

    def allows(self, sketch: Sketch) -> bool:
        """Of a sketch that was allowed before its last edge."""
        return True

    def collection(self, sketches: list[Sketch]) -> Graph:
        graph, sizes = self._graph, [len(sketch.nodes) for sketch in sketches]
        nodes = np.concatenate([sketch.nodes for sketch in sketches])
        firsts = np.repeat(np.cumsum(sizes) - sizes, [len(sketch.edges) for sketch in sketches])
        edges = np.array([edge for one in sketches for edge in one.edges], dtype=int).reshape(-1, 3)
        rows, names = edges[:, 2], graph.display_names
        return Graph.build(
            "Grown graph",
            [str(node) for size in sizes for node in range(size)],
            edges[:, :2] + firsts[:, None],
            directed=graph.directed,
            node_table=_features(graph.node_table).take(nodes),
            edge_table=_features(graph.edge_table).take(rows),
            weights=None if graph.weights is None else graph.weights[rows],
            edge_types=None if graph.edge_types is None else graph.edge_types.take(rows),
            node_names=tuple(names[row] for row in nodes) if self._names_nodes else None,
            members=Members(_ids(sketches), np.repeat(np.arange(len(sizes)), sizes)),
            molecular=graph.molecular,
        )

    @property
    def note(self) -> str:
        if len(self.node_kinds) == 1:
            return "All nodes are alike, so only the shape is grown."
        return "Each node has the features of the node of the data whose name it bears."

    @property
    def _names_nodes(self) -> bool:
        return len(self.node_kinds) > 1

    def _node_kinds(self, rng: np.random.Generator) -> list[int]:
        rows = rng.permutation(self._graph.node_count)[:_NODES_LOOKED_AT]
        table, encoders = (
            self._graph.node_table.take(rows),
            self._predictor.run.encoding.node_columns,
        )
        values = side_by_side([encoder.encode(table) for encoder in encoders], len(rows)).tolil()
        kinds = [(*at, *held) for at, held in zip(values.rows, values.data, strict=True)]
        return [int(rows[kinds.index(kind)]) for kind, _ in Counter(kinds).most_common(_MOST_KINDS)]

    def _edge_kinds(self) -> list[int]:
        types = self._graph.edge_types
        if types is None:
            return [0]
        _, firsts, counts = np.unique(types.codes, return_index=True, return_counts=True)
        most = _MOST_EDGE_KINDS if "edge types" in self._predictor.architecture.uses else 1
        return firsts[np.argsort(-counts, kind="stable")[:most]].tolist()


class MoleculePalette(Palette):
    """No atom exceeds its usual valence, and no ring has fewer than five atoms."""

    def allows(self, sketch: Sketch) -> bool:
        ends = sketch.edges[-1][:2]
        for end in ends:
            bonds = sum(self._orders[edge[2]] for edge in sketch.edges if end in edge[:2])
            if bonds > self._valences[sketch.nodes[end]]:
                return False
        before = [edge[:2] for edge in sketch.edges[:-1]]
        if not all(any(end in pair for pair in before) for end in ends):
            return True
        return ends[1] not in nx.ego_graph(nx.Graph(before), ends[0], _SMALLEST_RING - 2)

    def collection(self, sketches: list[Sketch]) -> Graph:
        """RDKit sets the features that follow from the bonds, such as aromaticity."""
        from rdkit import Chem

        if not self._has_bond_features:
            return super().collection(sketches)
        molecules = []
        for sketch in sketches:
            molecule = Chem.RWMol()
            for row in sketch.nodes:
                molecule.AddAtom(Chem.Atom(self._graph.display_names[row]))
            for source, target, row in sketch.edges:
                molecule.AddBond(source, target, Chem.BondType.values[self._orders[row]])
            Chem.SanitizeMol(molecule)
            molecules.append(molecule)
        return molecule_collection("Grown molecule", molecules, _ids(sketches))

    @property
    def note(self) -> str:
        return "No atom exceeds its usual valence. That does not make the molecule a stable one."

    @property
    def _names_nodes(self) -> bool:
        return True

    @property
    def _has_bond_features(self) -> bool:
        return "hydrogens" in self._graph.node_table.features

    def _node_kinds(self, rng: np.random.Generator) -> list[int]:
        from rdkit import Chem

        table, symbols = Chem.GetPeriodicTable(), self._graph.display_names
        usual = {table.GetElementSymbol(n): table.GetDefaultValence(n) for n in range(1, 100)}
        # RDKit counts hydrogens in a feature, so there they are no nodes.
        usual["H"] = int(not self._has_bond_features)
        common = [
            symbol for symbol, _ in Counter(symbols).most_common() if usual.get(symbol, 0) > 0
        ]
        self._valences = {symbols.index(one): usual[one] for one in common[:_MOST_ELEMENTS]}
        return list(self._valences)

    def _edge_kinds(self) -> list[int]:
        bonds = self._graph.edge_types.texts if self._graph.edge_types else []
        orders = {bonds.index(name): order for name, order in _BOND_ORDERS.items() if name in bonds}
        tells_apart = self._has_bond_features or "edge types" in self._predictor.architecture.uses
        self._orders = dict(list(orders.items())[: None if tells_apart else 1]) or {0: 1}
        return list(self._orders)


def _features(table: Table) -> Table:
    return Table(table.feature_columns, table.features)


def _ids(sketches: list[Sketch]) -> tuple[str, ...]:
    return tuple(map(str, range(len(sketches))))
