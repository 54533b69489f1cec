"""A round of messages as products of matrices, on the nodes nearest to the selected one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.errors import UserError
from engine.figures.animation import Animation, Arcs, Step
from engine.figures.messages.computation import Stage, compute, whole_pass
from engine.figures.messages.heat import channel_labels, listed, parties, telling_channels
from engine.figures.messages.subject import LAYERS_AT_ONCE, Subject
from engine.figures.messages.view import View
from engine.figures.style import EdgeStyle, NodeStyle
from engine.figures.text import written
from engine.figures.wire import Json
from engine.graphs.arrays import Floats, Ints
from engine.models.architectures.subgraph_bag import SubgraphBag
from engine.models.layer import message_passers
from engine.models.quantities import Mapped, as_array
from engine.tracing.gathering import Gathered, Update, parts_of

MOST_ROWS = 12
_MOST_CHANNELS = 8


@dataclass(frozen=True, eq=False)
class _Matrix:
    """A whole matrix, of which the chosen rows and columns are drawn."""

    symbol: str
    title: str
    values: Floats
    rows: Ints
    columns: Ints
    row_labels: list[str] | None = None
    """None where the rows are the nodes, and likewise for the columns."""
    column_labels: list[str] | None = None

    def drawn(self) -> Json:
        return {
            "symbol": self.symbol,
            "title": self.title,
            "values": listed(self.values[np.ix_(self.rows, self.columns)]),
            "rowLabels": self.row_labels,
            "columnLabels": self.column_labels,
            "hiddenColumns": self.values.shape[1] - len(self.columns) if self.column_labels else 0,
        }


def has_matrix_form(subject: Subject) -> bool:
    """Whether each sender passes the same vector to all, and what arrives is added up."""
    network, uses = subject.network, subject.predictor.architecture.uses
    reductions = {str(passer.aggr) for passer in message_passers(network)}
    is_linear = bool(reductions) and reductions <= {"add", "sum", "mean"}
    is_one_graph = not isinstance(network, SubgraphBag)
    return is_linear and is_one_graph and not uses & {"edge types", "hyperedges"}


def matrix_view(subject: Subject) -> View:
    rows, predictor = subject.nearest(MOST_ROWS), subject.predictor
    if predictor.reach is None:
        computation = whole_pass(predictor, subject.member)
    else:
        computation = compute(predictor, subject.graph, rows)
    layers, steps = [], []
    for stage in computation.stages[subject.first_layer :][:LAYERS_AT_ONCE]:
        present = rows[np.isin(rows, stage.rows)]
        if subject.row in present and len(stage.call.exchanges[-1].messages):
            names = computation.output_names if stage is computation.stages[-1] else None
            layer = _Layer(stage, present, names)
            nodes = parties(subject, present)
            layers.append({"title": stage.title, "nodes": nodes, **layer.products()})
            steps.append(
                _step(subject, stage.title, present, layer.coefficients.values[0, layer.slots])
            )
    if not layers:
        raise UserError(f"No message reaches {subject.name}. Select a node that has neighbours.")
    return View(Animation(tuple(steps), autoplay=False), {"kind": "matrix", "layers": layers}, rows)


class _Layer:
    """The layer's last round. With several heads, it is the first head's share."""

    def __init__(self, stage: Stage, rows: Ints, output_names: tuple[str, ...] | None) -> None:
        self._stage, self._output_names = stage, output_names
        exchange = stage.call.exchanges[-1]
        self.slots = np.array([np.flatnonzero(stage.rows == row)[0] for row in rows])
        self._heads = exchange.coefficients.shape[1]
        self._width = exchange.messages.shape[1] // self._heads
        source, target = exchange.edge_index.numpy()
        arcs = np.flatnonzero(np.isin(target, self.slots) | np.isin(source, self.slots))
        factors = as_array(exchange.coefficients[arcs, 0])
        weights = np.zeros((len(rows), len(stage.rows)))
        for place, slot in enumerate(self.slots):
            into = target[arcs] == slot
            np.add.at(weights[place], source[arcs[into]], factors[into])
        # Only the nodes on show and those that send to them are kept.
        self._kept = np.union1d(self.slots, np.flatnonzero(weights.any(axis=0)))
        self._places = np.searchsorted(self._kept, self.slots)
        self.coefficients = _Matrix("Â", "coefficients", weights, np.arange(len(rows)), self.slots)
        telling = arcs[(factors != 0) & np.isin(source[arcs], self._kept)]
        self._sent = np.zeros((len(self._kept), self._width))
        self._sent[np.searchsorted(self._kept, source[telling])] = as_array(
            exchange.messages[telling, : self._width] / exchange.coefficients[telling, :1]
        )

    def products(self) -> Json:
        update = self._stage.update_of(self._stage.busiest_slot)
        gathered = update.gatherings[-1]
        carried = gathered.deliveries[0].carried
        states = as_array(self._stage.call.states[self._kept])
        own = self._by_node("H", "states", states, self._places, self._stage.channels)
        if isinstance(carried, Mapped) and carried.terms[0].symbol == "h_j":
            first = self._times_weights(own, carried, "HW", "transformed", self._width)
            products = [first, self._spread(first[2], "ÂHW")]
        elif carried.symbol == "h_j":
            products = [self._spread(own, "ÂH")]
            if after := _map_of(gathered, update):
                width = len(after.matrix)
                products.append(
                    self._times_weights(products[0][2], after, "ÂHW", "transformed", width)
                )
        else:
            sent = self._by_node("Y", "what is sent", self._sent, self._places, None)
            products = [self._spread(sent, "ÂY")]
        remarks = [f"head 1 of {self._heads}"] * (self._heads > 1)
        remarks += [f"the last of {len(self._stage.call.exchanges)} rounds"] * (
            len(self._stage.call.exchanges) > 1
        )
        return {"products": [_product(*one) for one in products], "remark": ", ".join(remarks)}

    def _by_node(
        self, symbol: str, title: str, values: Floats, rows: Ints, names: tuple[str, ...] | None
    ) -> _Matrix:
        channels = telling_channels(values[rows], _MOST_CHANNELS)
        return _Matrix(symbol, title, values, rows, channels, None, channel_labels(names, channels))

    def _times_weights(
        self, left: _Matrix, mapped: Mapped, symbol: str, title: str, width: int
    ) -> tuple[_Matrix, _Matrix, _Matrix]:
        weights = mapped.matrix[:width].T
        names = self._output_names if len(self._output_names or ()) == width else None
        result = self._by_node(symbol, title, left.values @ weights, left.rows, names)
        labels = left.column_labels, result.column_labels
        return left, _Matrix("W", "weights", weights, left.columns, result.columns, *labels), result

    def _spread(self, sent: _Matrix, symbol: str) -> tuple[_Matrix, _Matrix, _Matrix]:
        weights, shown = self.coefficients.values[:, self._kept], self.coefficients.rows
        left = _Matrix("Â", "coefficients", weights, shown, self._places)
        values = as_array(self._stage.call.exchanges[-1].aggregate[self.slots].flatten(1))
        labels = sent.column_labels
        return (
            left,
            sent,
            _Matrix(
                symbol, "aggregates", values[:, : self._width], shown, sent.columns, None, labels
            ),
        )


def _map_of(gathered: Gathered, update: Update) -> Mapped | None:
    maps = (part for part in parts_of(update.output) if isinstance(part, Mapped))
    return next((part for part in maps if part.terms[0] is gathered), None)


def _product(left: _Matrix, right: _Matrix, result: _Matrix) -> Json:
    """`rest` is what the columns of the left matrix that are not drawn add to each entry."""
    hidden = np.setdiff1d(np.arange(left.values.shape[1]), left.columns)
    unseen = left.values[np.ix_(left.rows, hidden)]
    return {
        "factors": [left.drawn(), right.drawn()],
        "result": result.drawn(),
        "rest": listed(unseen @ right.values[np.ix_(hidden, result.columns)]),
        "restCounts": np.count_nonzero(unseen, axis=1),
    }


def _step(subject: Subject, title: str, rows: Ints, weights: Floats) -> Step:
    senders = np.flatnonzero(weights)
    flow = Arcs(
        rows[senders],
        np.full(len(senders), subject.row),
        0.7 * np.abs(weights[senders]) / (np.abs(weights).max() or 1),
        labels=tuple(map(written, weights[senders])),
    )
    caption = f"{title} · Row {subject.name} of Â: whom it hears, and how loudly"
    between = np.flatnonzero(np.isin(subject.graph.edges, rows).all(axis=0))
    return Step(caption, 3, NodeStyle(rows=rows), EdgeStyle(rows=between), flow=flow)
