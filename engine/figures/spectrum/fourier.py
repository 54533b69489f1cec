"""A signal on the nodes, taken apart into frequencies and put together again."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from plotly import graph_objects as go
from scipy import sparse

from engine.figures.animation import Animation, Step
from engine.figures.charts import ACCENT, QUIET, styled
from engine.figures.palette import HUES, ByAmount, BySign
from engine.figures.spectrum.piece import Piece, View, growing_counts
from engine.figures.style import NodeStyle
from engine.graphs.arrays import Floats
from engine.graphs.features import Words, one_hot
from engine.graphs.record import Graph
from engine.graphs.table import Categories, Column, Numbers, Table, Texts, Vectors
from engine.spectral.spectrum import Spectrum


@dataclass(frozen=True, eq=False)
class Signals:
    """What one column offers: a signal for each class, word or entry, or just itself."""

    names: tuple[str, ...]
    table: sparse.csr_array

    @classmethod
    def of(cls, column: Column) -> Signals:
        match column:
            case Numbers():
                usual = column.values[column.known].mean() if column.known.any() else 0.0
                filled = np.where(column.known, column.values, usual)
                return cls((column.name,), sparse.csr_array(filled[:, None]))
            case Categories():
                return cls(column.categories, one_hot(column.codes, len(column.categories)))
            case Vectors():
                return cls(column.names, column.matrix)
            case Texts():
                words = Words.fit(column, np.arange(len(column)))
                return cls(words.names, words.encode(Table((column,))))

    def values(self, index: int) -> Floats:
        return self.table[:, [index]].toarray()[:, 0].astype(np.float64)


def signal_columns(graph: Graph) -> list[Column]:
    """The label first, and the degree last."""
    table = graph.node_table
    columns = sorted(table.columns, key=lambda column: column.name != table.label)
    return [*(one for one in columns if one.known.any()), Numbers("Degree", graph.degrees * 1.0)]


def painted_signal(graph: Graph, painted: Collection[str]) -> Floats:
    return np.array([node in painted for node in graph.node_ids], dtype=np.float64)


def fourier_view(
    piece: Piece, spectrum: Spectrum, whole_signal: Floats, count: int, is_painted: bool = False
) -> View:
    signal = whole_signal[piece.rows]
    coefficients, shares = spectrum.transform(signal), spectrum.energy_shares(signal)
    held = shares.cumsum()

    def coloured(title: str, values: Floats) -> ByAmount | BySign:
        if signal.min() < 0:
            return BySign(title, values, float(np.abs(signal).max()))
        return ByAmount(title, values, (0, float(signal.max()) or 1))

    def step(used: int) -> Step:
        fill = coloured("Signal", spectrum.rebuild(coefficients, used))
        caption = "the lowest frequency" if used == 1 else f"the {used} lowest frequencies"
        return Step(f"Rebuilt from {caption}", 0.7, NodeStyle(piece.rows, fill))

    original = Step("The signal itself", 1.2, NodeStyle(piece.rows, coloured("Signal", signal)))
    steps = (original, *(step(used) for used in growing_counts(count)))
    scene = piece.scene(coloured("Signal", piece.spread(signal)))
    nodes, original_shown = scene.nodes, ""
    if piece.suits_rings:
        nodes, original_shown = replace(nodes, ring=nodes.fill), " Rings keep the original."
    elif is_painted:
        nodes, original_shown = replace(nodes, glow=whole_signal), " Painted nodes glow."
    scene = replace(
        scene,
        nodes=nodes,
        node_details=(Numbers("Original", whole_signal),),
        animation=Animation(steps, backdrop=1, autoplay=False),
    )
    verdict = f"{count:,} of {len(signal):,} frequencies hold {held[count - 1]:.0%} of its energy."
    return View(
        scene,
        _energy_chart(shares, count),
        "Press play to see the signal, then its frequencies adding up." + original_shown,
        verdict if signal.any() else "The signal is zero everywhere.",
    )


def _energy_chart(shares: Floats, count: int) -> go.Figure:
    colours = np.where(np.arange(len(shares)) < count, ACCENT, QUIET)
    figure = go.Figure(go.Bar(x0=1, y=shares, marker_color=colours, name="share of the energy"))
    figure.add_scatter(x0=1, y=shares.cumsum(), mode="lines", line_color=HUES[1], name="so far")
    figure.update_xaxes(title_text="Frequency, from the lowest", tickformat="d")
    figure.update_yaxes(tickformat=".0%", range=[0, 1.03])
    return styled(figure, 240).update_layout(hovermode="x unified")
