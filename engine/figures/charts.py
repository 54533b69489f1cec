"""The look that all Plotly charts share. Colours of text and grid come from the app's theme."""

import html

from plotly import graph_objects as go

ACCENT = "#5f6be0"
QUIET = "#9aa0b4"


def chart_text(text: str) -> str:
    """A user's text as Plotly must get it, since it reads tags, entities and %{…} fields."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def styled(figure: go.Figure, height: int) -> go.Figure:
    return figure.update_layout(
        height=height,
        margin={"l": 4, "r": 8, "t": 6, "b": 4},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        dragmode=False,
    )
