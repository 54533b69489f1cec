"""The part that each column plays in learning: label, feature, or neither."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from engine.errors import UserError
from engine.graphs.arrays import Floats
from engine.graphs.leaks import is_copy, without_copies
from engine.graphs.record import Graph
from engine.graphs.table import (
    MISSING,
    Categories,
    Column,
    Numbers,
    Table,
    Texts,
    Vectors,
    no_such_column,
)

MAX_CLASSES = 20
"""Whole numbers with more distinct values are a quantity, unless the name says otherwise."""

_CLASS_WORDS = ("class", "label", "category", "faction", "club", "community", "group", "cluster")
_LABEL_NAMES = (
    *("class", "label", "labels", "target", "y", "ground truth", "gt"),
    *("faction", "club", "category", "community", "group"),
)
_IDENTIFIER = re.compile(
    r"(^| )(u?u?id|suid|ids|name|url|uri|doi|email|smiles|inchi|inchikey|refcode)$"
    r"|^(index|idx|key|num|no|row|label|parent|unnamed \d+)$"
)
_APPEARANCE = re.compile(
    r"(^| )(colou?r|fillcolor|fontcolor|fontsize|fontname|penwidth)$|^(graphics|viz) "
    r"|^(pos|position|selected|style)$|(^| )(pos|position|node|layout) [xyz]$"
)
_SPLIT = re.compile(r"^(split|fold|(is )?(train|val|valid|validation|test)( mask)?)$")
_YES, _NO = {"1", "yes", "y", "true", "t"}, {"0", "no", "n", "false", "f"}


def plain_name(name: str) -> str:
    """A column's name as lower-case words, so that `Node_ID` and `nodeId` are `node id`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=I[dD]$)", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def find_name(wanted: str, names: Sequence[str]) -> str:
    """The column that the user means, whatever the letter case."""
    if wanted in names:
        return wanted
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    raise no_such_column(wanted, names)


def is_label_name(name: str) -> bool:
    return plain_name(name) in _LABEL_NAMES


def default_features(columns: Sequence[Column]) -> tuple[str, ...]:
    """Every column but identifiers, names, appearance, split marks and constants."""
    names = {plain_name(column.name) for column in columns}
    return tuple(column.name for column in columns if _is_feature(column, names))


def holds_proper_names(column: Column) -> bool:
    """Whether the texts are mostly a few capitalised words, such as 'Washington Post'."""
    if not isinstance(column, Texts):
        return False
    texts = [words for text in column.texts[:1000] if (words := text.split())]
    proper = sum(
        len(words) <= 5 and words[0][0].isupper() and words[-1][0].isupper() for words in texts
    )
    return proper > 0.7 * len(texts)


def guess_label(columns: Sequence[Column]) -> str | None:
    """The label, where a name or the lack of any rival makes it fairly plain."""
    by_name = {plain_name(column.name): column for column in columns}
    for name in _LABEL_NAMES:
        column = by_name.get(name)
        if isinstance(column, Numbers) and name in ("target", "y"):
            return column.name
        if column is not None and _could_be_classes(column, named=name != "label"):
            return column.name
    classes = [column for column in columns if _could_be_classes(column)]
    named = [one for one in classes if _names_classes(one.name) or one.name.lower() == "value"]
    usable = default_features(columns)
    worded = [one for one in classes if isinstance(one, Categories) and one.name in usable]
    for candidates in (named, worded):
        if len(candidates) == 1:
            return candidates[0].name
    return None


def with_label(table: Table, name: str | Sequence[str] | None) -> Table:
    """Make a column the label, or several yes/no columns one multi-label; None for no label.

    Texts, and whole numbers with few distinct values, become classes. The label and its copies
    leave the features.
    """
    wanted = [name] if isinstance(name, str) else list(name or ())
    chosen = [table.column(find_name(one, table.names)) for one in wanted if one]
    if not chosen:
        return replace(table, label=None)
    label = _as_label(chosen[0]) if len(chosen) == 1 else _multi_label(chosen)
    for part in chosen if len(chosen) > 1 else [label]:
        table = without_copies(table, part)
    return replace(table.with_column(label), label=label.name)


def with_features(table: Table, names: Iterable[str]) -> Table:
    """Use these columns as features, apart from the label and its copies."""
    features = tuple(dict.fromkeys(find_name(name, table.names) for name in names))
    chosen, label = replace(table, features=features, label=None), table.label_column
    if label is None:
        return chosen
    parts = [label]
    if isinstance(label, Vectors):
        parts += [table.column(name) for name in label.names if name in table.names]
    for part in parts:
        chosen = without_copies(chosen, part)
    return replace(chosen, label=table.label)


def with_graph_label(graph: Graph, name: str | Sequence[str] | None) -> Graph:
    """Set the label of a collection's graphs, or else of the nodes, or else of the edges."""
    main = graph.node_table if graph.members is None else graph.members.table
    if isinstance(name, str) and name:
        name = find_name(name, (*main.names, *edge_label_names(graph)))
        if name not in main.names:
            return with_edge_label(with_graph_label(graph, None), name)
    if graph.members is None:
        return replace(graph, node_table=with_label(main, name))
    return replace(graph, members=replace(graph.members, table=with_label(main, name)))


def edge_label_names(graph: Graph) -> tuple[str, ...]:
    types = () if graph.edge_types is None else (graph.edge_types.name,)
    return tuple(dict.fromkeys((*graph.edge_table.names, *types)))


def with_edge_label(graph: Graph, name: str | None) -> Graph:
    """Set the edges' label. Types or weights that give it away become plain columns."""
    table, types, weights = graph.edge_table, graph.edge_types, graph.weights
    if not name:
        return replace(graph, edge_table=with_label(table, None))
    name = find_name(name, edge_label_names(graph))
    if types is not None and name not in table.names:
        table, types = table.with_column(types), None
    table = with_label(table, name)
    label = table.column(name)
    if types is not None and is_copy(types, label):
        table, types = table.with_column(types), None
    if weights is not None and is_copy(column := Numbers("edge weight", weights), label):
        table, weights = table.with_column(column), None
    return replace(graph, edge_table=table, edge_types=types, weights=weights)


def number_classes(name: str, values: Floats) -> Categories:
    """Each distinct number as a class, in numeric order."""
    known = ~np.isnan(values)
    distinct = np.unique(values[known])
    codes = np.where(known, np.searchsorted(distinct, values), MISSING)
    return Categories(name, codes, tuple(f"{value:.15g}" for value in distinct))


def _is_feature(column: Column, all_names: set[str]) -> bool:
    name = plain_name(column.name)
    if isinstance(column, Vectors):
        return name not in ("pos", "position")
    if not column.known.any() or _IDENTIFIER.search(name) or _SPLIT.match(name):
        return False
    if _is_constant(column):
        return False
    if name in ("r", "g", "b"):
        return not {"r", "g", "b"} <= all_names
    if _APPEARANCE.search(name):
        return False
    if isinstance(column, Texts):
        # A text of one word that hardly repeats is a code, and no model can learn from it.
        is_code = not any(re.search(r"[\s,;|]", text) for text in column.texts[:1000])
        return not is_code and not holds_proper_names(column)
    return True


def _is_constant(column: Numbers | Categories | Texts) -> bool:
    if isinstance(column, Texts):
        return False
    values = column.values if isinstance(column, Numbers) else column.codes
    return len(values) > 1 and bool((values == values[0]).all())


def _names_classes(name: str) -> bool:
    return plain_name(name).rpartition(" ")[2] in _CLASS_WORDS


def _could_be_classes(column: Column, named: bool = False) -> bool:
    if isinstance(column, Vectors):
        return False
    classes = _as_label(column)
    if not isinstance(classes, Categories):
        return False
    count, known = len(classes.categories), int(classes.known.sum())
    if named:
        return count > 1
    repeats = count <= known / 2 or count <= min(3, len(classes) - 1)
    return 1 < count <= 100 and repeats


def _as_label(column: Column) -> Column:
    if isinstance(column, Texts):
        return Categories.from_texts(column.name, column.texts)
    if isinstance(column, Vectors) and not np.isin(column.matrix.data, (0, 1)).all():
        raise UserError(f"'{column.name}' holds many numbers a row. Choose another label.")
    if isinstance(column, Numbers):
        values = column.values[column.known]
        limit = max(MAX_CLASSES, len(values) // 2) if _names_classes(column.name) else MAX_CLASSES
        if (values == np.round(values)).all() and len(np.unique(values)) <= limit:
            return number_classes(column.name, column.values)
    return column


def _multi_label(columns: Sequence[Column]) -> Vectors:
    names = tuple(column.name for column in columns)
    matrix = sparse.csr_array(np.column_stack([_yes_or_no(column) for column in columns]))
    return Vectors(" + ".join(names), matrix, names)


def _yes_or_no(column: Column) -> Floats:
    classes = _as_label(column)
    if isinstance(classes, Categories) and classes.known.all():
        words = [category.casefold() for category in classes.categories]
        if set(words) <= _YES | _NO:
            return np.array([word in _YES for word in words], dtype=np.float32)[classes.codes]
    raise UserError(
        f"'{column.name}' is not yes or no (1 or 0) in every row, so it cannot be one of several "
        "labels. Fill its gaps, or choose it alone."
    )
