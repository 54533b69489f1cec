"""A drawing as one interactive page, through pyvis."""

from __future__ import annotations

from pathlib import Path

from pyvis.network import Network

from engine.figures.exports.drawing import Drawing, DrawnEdge, DrawnNode
from engine.figures.wire import Json

_MOST_REDRAWN_LIVE = 3000
_ROUNDNESS_OF_A_BEND = 0.22
_LOOP_RADIUS = 11


def network_page(drawing: Drawing) -> str:
    network = Network(cdn_resources="in_line")
    # pyvis's own page fetches Bootstrap, and writes headings and some tooltips as markup.
    network.set_template_dir(
        [str(Path(__file__).parent), network.template_dir], template_file="network.html"
    )
    network.templateEnv.globals["drawing"] = drawing
    # `add_edge` compares each edge with all before it.
    network.nodes = [_node(place, node) for place, node in enumerate(drawing.nodes)]
    network.edges = [_edge(edge) for edge in drawing.edges]
    network.options = _options(drawing)
    return network.generate_html()


def _options(drawing: Drawing) -> Json:
    heavy = len(drawing.edges) > _MOST_REDRAWN_LIVE
    halo = {"color": drawing.ink, "strokeColor": drawing.paper, "strokeWidth": 3}
    return {
        "physics": {"enabled": False, "solver": "forceAtlas2Based", "stabilization": False},
        "layout": {"improvedLayout": False},
        "nodes": {"labelHighlightBold": False, "font": {"face": "sans-serif", **halo}},
        "edges": {"smooth": False, "font": {"size": 11, "face": "sans-serif", **halo}},
        "interaction": {
            "tooltipDelay": 100,
            "hideEdgesOnDrag": heavy,
            "hideEdgesOnZoom": heavy,
            "keyboard": True,
        },
    }


def _node(place: int, node: DrawnNode) -> Json:
    size = min(13.0, 3 * node.radius / max(len(node.label), 1)) if node.label_inside else 12
    # vis-network hangs a label under its node.
    lift = node.radius + 1.1 * size if node.label_inside else size / 3
    colours = {"background": node.fill, "border": node.ring}
    return {
        "id": place,
        "x": round(node.x, 1),
        "y": round(node.y, 1),
        "shape": node.shape,
        "size": round(node.radius, 1),
        "borderWidth": node.ring_width,
        "color": {**colours, "highlight": colours},
        "opacity": node.opacity,
        "label": node.label,
        "font": {"size": size, "color": node.label_colour, "vadjust": -lift}
        | ({"strokeWidth": 0} if node.label_inside else {}),
        "title": node.tooltip,
    }


def _edge(edge: DrawnEdge) -> Json:
    described: Json = {
        "from": edge.source,
        "to": edge.target,
        "width": round(edge.width, 2),
        "color": {"color": edge.colour, "highlight": edge.colour, "opacity": edge.opacity},
        "dashes": edge.dashed,
        "arrows": edge.arrow and {"to": {"enabled": True, "scaleFactor": 0.6}},
        "label": edge.label,
        "title": edge.tooltip,
    }
    if edge.source == edge.target:
        described["selfReference"] = {"size": _LOOP_RADIUS * (1 + edge.bend / 5)}
    elif edge.bend:
        described["smooth"] = {
            "enabled": True,
            "type": "curvedCW" if edge.bend > 0 else "curvedCCW",
            "roundness": min(1, abs(edge.bend) * _ROUNDNESS_OF_A_BEND),
        }
    return {name: value for name, value in described.items() if value is not False and value != ""}
