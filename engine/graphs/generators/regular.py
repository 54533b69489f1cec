"""Graphs with no chance in them, each drawn the way textbooks draw it."""

from dataclasses import dataclass

import numpy as np

from engine.graphs.arrays import Floats
from engine.graphs.generators.declaration import Generator, numbered
from engine.graphs.record import Graph
from engine.options import Options, option

_PATH_ROW = 12


@dataclass(frozen=True)
class SizeOptions(Options):
    nodes: int = option(8, "Nodes", low=3, high=100)


@dataclass(frozen=True)
class GridOptions(Options):
    rows: int = option(4, "Rows", low=1, high=30)
    columns: int = option(6, "Columns", low=2, high=30)


@dataclass(frozen=True)
class TreeOptions(Options):
    children: int = option(2, "Children of each node", low=2, high=4)
    depth: int = option(3, "Depth", low=1, high=5)


def circle(count: int) -> Floats:
    """Points at least one unit apart, clockwise from the top."""
    angles = 2 * np.pi * np.arange(count) / count
    return max(1, 0.5 / np.sin(np.pi / count)) * np.column_stack([np.sin(angles), np.cos(angles)])


def _path(options: SizeOptions) -> Graph:
    """A long path winds back and forth, to fit the canvas."""
    nodes = np.arange(options.nodes)
    line, step = np.divmod(nodes, _PATH_ROW)
    points = np.column_stack([np.where(line % 2, _PATH_ROW - 1 - step, step), -line]).astype(float)
    pairs = np.column_stack([nodes[:-1], nodes[1:]])
    return Graph.build("Path", numbered(options.nodes), pairs, positions=points)


def _cycle(options: SizeOptions) -> Graph:
    pairs = [(node, (node + 1) % options.nodes) for node in range(options.nodes)]
    return Graph.build("Cycle", numbered(options.nodes), pairs, positions=circle(options.nodes))


def _star(options: SizeOptions) -> Graph:
    pairs = [(0, leaf) for leaf in range(1, options.nodes)]
    points = np.vstack([[0, 0], circle(len(pairs))])
    return Graph.build("Star", numbered(options.nodes), pairs, positions=points)


def grid(options: GridOptions) -> Graph:
    """Numbered row by row, from the top left."""
    cells = np.arange(options.rows * options.columns).reshape(options.rows, options.columns)
    across = np.column_stack([cells[:, :-1].ravel(), cells[:, 1:].ravel()])
    down = np.column_stack([cells[:-1].ravel(), cells[1:].ravel()])
    row, column = np.divmod(cells.ravel(), options.columns)
    points = np.column_stack([column, -row]).astype(float)
    return Graph.build("Grid", numbered(cells.size), np.vstack([across, down]), positions=points)


def _tree(options: TreeOptions) -> Graph:
    """The root on top; or, when the leaves are too many for one line, in the middle."""
    widths = options.children ** np.arange(options.depth + 1)
    level = np.repeat(np.arange(options.depth + 1), widths)
    across = np.concatenate([(np.arange(width) + 0.5) / width for width in widths])
    leaves = widths[-1]
    if leaves <= 16:
        points = np.column_stack([across * leaves, -level * max(1, leaves / 2 / options.depth)])
    else:
        radius, angle = level * max(1, leaves / 2 / np.pi / options.depth), 2 * np.pi * across
        points = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    pairs = [((child - 1) // options.children, child) for child in range(1, len(level))]
    return Graph.build("Tree", numbered(len(level)), pairs, positions=points)


PATH = Generator("path", "Path", "Nodes in a line, one hop a layer.", SizeOptions(), _path)
CYCLE = Generator("cycle", "Cycle", "A ring, in which all nodes look alike.", SizeOptions(), _cycle)
STAR = Generator(
    "star", "Star", "One hub through which every message passes.", SizeOptions(), _star
)
GRID = Generator("grid", "Grid", "Rows and columns, like an image's pixels.", GridOptions(), grid)
TREE = Generator(
    "tree",
    "Tree",
    "A full tree, whose neighbourhoods multiply with each hop.",
    TreeOptions(),
    _tree,
)
