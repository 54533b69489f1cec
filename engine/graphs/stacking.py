"""Puts rows together: more nodes or edges in a graph, or several graphs in a collection."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from engine.errors import UserError
from engine.graphs.arrays import Floats, Ints
from engine.graphs.record import Graph, Members, Part
from engine.graphs.table import MISSING, Categories, Column, Numbers, Table, Texts, Vectors


def next_edge_id(graph: Graph) -> int:
    """The id that the next new edge gets."""
    return max(graph.spent_edge_ids, int(graph.edge_ids.max(initial=-1)) + 1)


def retiring_edge_ids(graph: Graph) -> Graph:
    """To call before edges are deleted, so that what still names one never finds another."""
    return replace(graph, spent_edge_ids=next_edge_id(graph))


def append_nodes(
    graph: Graph, ids: Sequence[str], points: Floats, member_rows: Ints | int = 0
) -> Graph:
    """More nodes, with no values. In a collection, the caller restores the members' order."""
    members, split = graph.members, graph.split
    if members is not None:
        of_node = np.concatenate([members.of_node, np.broadcast_to(member_rows, len(ids))])
        members = replace(members, of_node=of_node)
    elif split is not None:
        split = np.concatenate([split, np.full(len(ids), Part.UNUSED)])
    return replace(
        graph,
        node_ids=(*graph.node_ids, *ids),
        node_table=stack_tables([graph.node_table, Table()], [graph.node_count, len(ids)]),
        node_names=None if graph.node_names is None else (*graph.node_names, *ids),
        positions=np.vstack([stored_positions(graph), points]),
        members=members,
        split=split,
    )


def append_edges(graph: Graph, ends: Ints, type_name: str = "") -> Graph:
    """More edges, of shape (2, edges), with fresh ids, weight 1, and a type if others have one."""
    counts = [graph.edge_count, ends.shape[1]]
    types = graph.edge_types
    if types is not None:
        new_types = Categories.from_texts(types.name, [type_name]).take(np.zeros(counts[1], int))
        types = _stack_categories([types, new_types])
    return replace(
        graph,
        edges=np.hstack([graph.edges, ends]),
        edge_ids=np.concatenate([graph.edge_ids, next_edge_id(graph) + np.arange(counts[1])]),
        edge_table=stack_tables([graph.edge_table, Table()], counts),
        weights=None if graph.weights is None else np.append(graph.weights, np.ones(counts[1])),
        edge_types=types,
    )


def collect(name: str, graphs: Sequence[Graph], ids: Sequence[str], table: Table) -> Graph:
    """A collection of these single graphs. A column that some of them lack is missing there."""
    sizes, edge_counts = [one.node_count for one in graphs], [one.edge_count for one in graphs]
    firsts = np.cumsum([0, *sizes[:-1]])
    weights = [np.ones(one.edge_count) if one.weights is None else one.weights for one in graphs]
    typed = any(one.edge_types is not None for one in graphs)
    names = tuple(chain.from_iterable(one.display_names for one in graphs))
    placed = any(one.positions is not None for one in graphs)
    return Graph(
        name,
        tuple(chain.from_iterable(one.node_ids for one in graphs)),
        np.hstack([one.edges + first for one, first in zip(graphs, firsts, strict=True)]),
        _without_repeats(np.concatenate([one.edge_ids for one in graphs])),
        directed=graphs[0].directed,
        node_table=stack_tables([one.node_table for one in graphs], sizes),
        edge_table=stack_tables([one.edge_table for one in graphs], edge_counts),
        weights=np.concatenate(weights) if any(g.weights is not None for g in graphs) else None,
        edge_types=_stack([one.edge_types for one in graphs], edge_counts) if typed else None,
        node_names=names if any(one.node_names for one in graphs) else None,
        positions=np.vstack([stored_positions(one) for one in graphs]) if placed else None,
        members=Members(tuple(ids), np.repeat(np.arange(len(graphs)), sizes), table),
        molecular=all(one.molecular for one in graphs),
    )


def stored_positions(graph: Graph) -> Floats:
    """A copy of the positions, with NaN for the nodes that have none."""
    if graph.positions is None:
        return np.full((graph.node_count, 2), np.nan)
    return graph.positions.astype(float)


def stack_tables(tables: Sequence[Table], counts: Sequence[int]) -> Table:
    """One table below another, given the number of rows in each."""
    names = dict.fromkeys(chain.from_iterable(table.names for table in tables))
    columns = tuple(
        _stack([table.column(name) if name in table.names else None for table in tables], counts)
        for name in names
    )
    label = next((table.label for table in tables if table.label is not None), None)
    features = dict.fromkeys(chain.from_iterable(table.features for table in tables))
    return Table(columns, tuple(name for name in features if name != label), label)


def blank_like(column: Column, count: int) -> Column:
    """A column of the same name and kind, with every value missing."""
    match column:
        case Numbers():
            return replace(column, values=np.full(count, np.nan))
        case Categories():
            return replace(column, codes=np.full(count, MISSING))
        case Texts():
            return replace(column, texts=("",) * count)
        case Vectors():
            shape = (count, len(column.names))
            return replace(column, matrix=sparse.csr_array(shape, dtype=column.matrix.dtype))


def _stack(columns: Sequence[Column | None], counts: Sequence[int]) -> Any:
    first = next(column for column in columns if column is not None)
    parts: list[Any] = [
        blank_like(first, count) if column is None else column
        for column, count in zip(columns, counts, strict=True)
    ]
    if len({(type(part), getattr(part, "names", None)) for part in parts}) > 1:
        raise UserError(f"The graphs hold different kinds of value under '{first.name}'.")
    match first:
        case Numbers():
            return replace(first, values=np.concatenate([part.values for part in parts]))
        case Categories():
            return _stack_categories(parts)
        case Texts():
            return replace(first, texts=tuple(chain.from_iterable(part.texts for part in parts)))
        case Vectors():
            return replace(first, matrix=sparse.vstack([part.matrix for part in parts], "csr"))


def _stack_categories(parts: Sequence[Categories]) -> Categories:
    """New categories go last, so that the old ones keep their codes and colours."""
    categories = tuple(dict.fromkeys(chain.from_iterable(part.categories for part in parts)))
    code_of = {category: code for code, category in enumerate(categories)}
    codes = [
        np.array([*(code_of[name] for name in part.categories), MISSING])[part.codes]
        for part in parts
    ]
    return Categories(parts[0].name, np.concatenate(codes), categories)


def _without_repeats(edge_ids: Ints) -> Ints:
    repeated = np.ones(len(edge_ids), dtype=bool)
    repeated[np.unique(edge_ids, return_index=True)[1]] = False
    edge_ids[repeated] = edge_ids.max(initial=-1) + 1 + np.arange(repeated.sum())
    return edge_ids
