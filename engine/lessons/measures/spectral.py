"""Measures of the Laplacian and its filters. Eigenvectors are the normalised one's."""

import numpy as np
from scipy import sparse

from engine.errors import UserError
from engine.figures.spectrum.fourier import Signals, signal_columns
from engine.graphs.arrays import Floats
from engine.lessons.expressions import ROUNDING
from engine.lessons.measures.bench import Bench
from engine.lessons.measures.declaration import Measure, share
from engine.lessons.measures.structure import hops_from
from engine.spectral.filters import apply_stages, chebyshev_filter
from engine.spectral.laplacian import adjacency_of, laplacian_of
from engine.spectral.spectrum import Spectrum, lowest_spectrum

_MOST_NODES = 1000


@Measure
def laplacian(bench: Bench, row: str, column: str) -> float:
    graph = bench.shown
    return laplacian_of(adjacency_of(graph), "plain")[graph.node_row(row), graph.node_row(column)]


@Measure
def laplacian_row_sum(bench: Bench, node: str) -> float:
    return laplacian_of(adjacency_of(bench.shown), "plain").sum(axis=1)[bench.shown.node_row(node)]


@Measure
def laplacian_entries(bench: Bench) -> float:
    return _normalised(bench).nnz


@Measure
def zero_eigenvalues(bench: Bench) -> float:
    return (_spectrum(bench).values < ROUNDING).sum()


@Measure
def eigenvalue(bench: Bench, number: int) -> float:
    return _spectrum(bench).values[_index(bench, number)]


@Measure
def sign_changes(bench: Bench, number: int) -> float:
    index = _index(bench, number)
    source, target = _spectrum(bench).columns(index, index + 1)[:, 0][bench.shown.edges]
    return (source * target < -(ROUNDING**2)).sum()


@share
def energy_held(bench: Bench, column: str, frequencies: int) -> float:
    columns = {one.name: one for one in signal_columns(bench.shown)}
    if column not in columns:
        raise UserError(f"There is no signal '{column}'. Choose one of: {', '.join(columns)}.")
    signal = Signals.of(columns[column]).values(0)
    return _spectrum(bench).energy_shares(signal)[:frequencies].sum()


@Measure
def filter_reach(bench: Bench, node: str, degree: int) -> float:
    return hops_from(bench, node)[np.abs(_footprint(bench, node, degree)) > ROUNDING**2].max()


@Measure
def filter_error(bench: Bench, degree: int) -> float:
    design, values = chebyshev_filter("low-pass", 0.5, degree), _spectrum(bench).values
    assert design.aim is not None
    return np.abs(design.response(values) - design.aim(values)).max()


@Measure
def filter_gap(bench: Bench, node: str, degree: int) -> float:
    spectrum, design = _spectrum(bench), chebyshev_filter("low-pass", 0.5, degree)
    filtered = design.response(spectrum.values) * spectrum.transform(_impulse(bench, node))
    rebuilt = spectrum.rebuild(filtered, len(filtered))
    return np.abs(rebuilt - _footprint(bench, node, degree)).max()


def _normalised(bench: Bench) -> sparse.csr_array:
    return laplacian_of(adjacency_of(bench.shown))


def _spectrum(bench: Bench) -> Spectrum:
    if bench.shown.node_count > _MOST_NODES:
        raise UserError(f"A lesson finds the whole spectrum of up to {_MOST_NODES:,} nodes.")
    return lowest_spectrum(adjacency_of(bench.shown), bench.shown.node_count)


def _index(bench: Bench, number: int) -> int:
    if not 1 <= number <= bench.shown.node_count:
        raise UserError(f"Eigenvectors are counted from 1 to {bench.shown.node_count}.")
    return number - 1


def _impulse(bench: Bench, node: str) -> Floats:
    return np.eye(1, bench.shown.node_count, bench.shown.node_row(node))[0]


def _footprint(bench: Bench, node: str, degree: int) -> Floats:
    design = chebyshev_filter("low-pass", 0.5, degree)
    return apply_stages(design, _normalised(bench), _impulse(bench, node))[-1]
