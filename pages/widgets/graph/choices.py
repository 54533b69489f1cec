"""What was understood of a file, as widgets through which the user can correct it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from engine.graphs.readers import Choices, Layout, Offered
from pages.widgets.binding import bound

_NONE = "(none)"
_DECIMALS = {".": "Point: 1.5", ",": "Comma: 1,5"}


@dataclass
class Corrections:
    """The user's changes to how one file is read."""

    file: object
    asked: Choices
    understood: Choices
    """From the last reading that worked, so that a choice which fails can be taken back."""
    offered: Offered

    @classmethod
    def of(cls, file: object) -> "Corrections":
        kept: Corrections | None = st.session_state.get("graph/corrections")
        if kept is None or kept.file != file:
            kept = cls(file, Choices(), Choices(), Offered())
            st.session_state["graph/corrections"] = kept
        return kept

    def value(self, name: str) -> Any:
        return getattr(self.asked.over(self.understood), name)

    def change(self, name: str, value: Any) -> None:
        if name in ("layout", "sheet", "header", "node_header"):
            # The columns are others now, so the choices among them no longer hold.
            kept = ("layout", "sheet", "header", "node_header", "decimal", "directed")
            self.asked = Choices(**{one: getattr(self.asked, one) for one in kept})
        elif name in ("source", "target"):
            other = "target" if name == "source" else "source"
            if self.value(other) == value:
                self.asked = replace(self.asked, **{other: self.value(name)})
        elif name == "features":
            value = tuple(value)
        elif name == "label":
            value = value[0] if len(value) == 1 else tuple(value) or ""
        self.asked = replace(self.asked, **{name: value})

    def forget(self) -> None:
        self.asked = Choices()


def choice_widgets(corrections: Corrections) -> None:
    offered = corrections.offered
    _learning(corrections)
    ends = ("Node", "Hyperedge") if corrections.value("layout") == Layout.HYPEREDGES else None
    _selects(
        corrections,
        ("source", ends[0] if ends else "Source", offered.columns),
        ("target", ends[1] if ends else "Target", offered.columns),
        ("smiles", "SMILES", offered.columns),
        ("weight", "Weight", _optional(offered.columns)),
        ("node_id", "Id", _optional(offered.node_columns)),
    )
    _switch(corrections, "directed", "Directed")
    with st.expander("More choices", type="compact"):
        _selects(
            corrections,
            ("layout", "Rows are", offered.layouts),
            ("sheet", "Sheet", offered.sheets),
            ("edge_type", "Edge type", _optional(offered.columns)),
            ("edge_label", "Edge label", _optional(offered.edge_labels)),
            ("display_name", "Display name", _optional(offered.node_columns)),
            ("parent", "Parent node", _optional(offered.node_columns)),
            ("decimal", "Decimal mark", tuple(_DECIMALS)),
        )
        _switch(corrections, "header", "The first row is a header")
        _switch(corrections, "node_header", "The node table has a header")
        _switch(corrections, "keep_repeats", "Keep repeated edges as parallel ones")
    if corrections.asked != Choices():
        st.button("Reset the choices", on_click=corrections.forget, type="tertiary")


def layout_hint(corrections: Corrections) -> None:
    """For a file that has never been read, so that nothing is known of its columns."""
    st.selectbox(
        "If it is a table, say what its rows are",
        list(Layout),
        index=None,
        placeholder="Work it out",
        **_bound(corrections, "layout", corrections.asked.layout),
    )


def _learning(corrections: Corrections) -> None:
    offered, label = corrections.offered, corrections.value("label")
    labels = [label] if isinstance(label, str) else list(label or ())
    if offered.labels:
        chosen = labels[0] if len(labels) == 1 and labels[0] in offered.labels else ""
        st.selectbox(
            "Label",
            _optional(offered.labels),
            format_func=lambda name: name or _NONE,
            help="The column that the model learns to predict.",
            **_bound(corrections, "label", chosen, lambda name: [name] if name else []),
        )
    if offered.features:
        used = [name for name in corrections.value("features") or () if name not in labels]
        st.multiselect(
            "Features",
            [name for name in offered.features if name not in labels],
            placeholder="None: they will be derived from the structure",
            **_bound(corrections, "features", [one for one in used if one in offered.features]),
        )


def _selects(corrections: Corrections, *wanted: tuple[str, str, Sequence[str]]) -> None:
    """Two to a row, leaving out those that do not apply to this file."""
    shown = [one for one in wanted if corrections.value(one[0]) in one[2]]
    for index, (name, label, options) in enumerate(shown):
        if index % 2 == 0:
            row = st.columns(2)
        row[index % 2].selectbox(
            label,
            options,
            format_func=_DECIMALS.__getitem__ if name == "decimal" else _column_name,
            **_bound(corrections, name, corrections.value(name)),
        )


def _switch(corrections: Corrections, name: str, label: str) -> None:
    if (value := corrections.value(name)) is not None:
        st.toggle(label, **_bound(corrections, name, value))


def _bound(
    corrections: Corrections, name: str, value: Any, convert: Callable[[Any], Any] = lambda new: new
) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and report a change as a correction."""
    return bound(f"graph/choice/{name}", value, lambda new: corrections.change(name, convert(new)))


def _optional(names: Sequence[str]) -> tuple[str, ...]:
    return ("", *names) if names else ()


def _column_name(name: str) -> str:
    return str(name) or _NONE
