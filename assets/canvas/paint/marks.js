// What shows the selection, what the pointer is over, and what another component points at.

import { css } from "../colour.js";
import { edgeWidth, strokeEdge } from "./edges.js";
import { paintHulls } from "./hulls.js";
import { outline } from "./nodes.js";

const MOST_LIT_EDGES = 600;

/** Returns the nodes at the ends of the edges that it lit. */
export function paintEdgeMarks(context, { nodes, edges, hovered }, view) {
  const { theme, molecular, directed } = view;
  const pointed = hovered?.node ? [hovered.node] : [];
  // Where edges carry a score or an animation, lighting them up would falsify it.
  const near = view.plainEdges ? [...(nodes.length === 1 ? nodes : []), ...pointed] : [];
  context.globalAlpha = 0.72;
  const lit = near.flatMap((node) => node.edges).slice(0, MOST_LIT_EDGES);
  for (const edge of lit) {
    strokeEdge(
      context,
      edge,
      edge.look.colour ?? theme.ink,
      Math.max(1.2, edgeWidth(edge)),
      directed,
    );
  }
  context.globalAlpha = molecular ? 0.3 : 0.4;
  for (const edge of [...edges, ...(hovered?.edge ? [hovered.edge] : [])]) {
    strokeEdge(context, edge, theme.accent, edgeWidth(edge) + 7, false);
  }
  context.globalAlpha = 1;
  const hulls = hovered?.hull ? [hovered.hull] : (pointed[0] ?? nodes.at(-1))?.hulls;
  if (hulls?.length) paintHulls(context, hulls, true);
  return lit.flatMap(({ source, target }) => [source, target]);
}

export function paintLitArcs(context, arcs, { theme }) {
  for (const arc of arcs) {
    strokeEdge(context, arc, theme.paper, 7, false);
    strokeEdge(context, arc, theme.ink, 3.2, true);
  }
}

export function paintNodeMarks(context, { nodes, hovered, linked }, { theme }) {
  const ring = (node, colour, width) => {
    const { ring: truth, ringShape, fillShape } = node.look;
    outline(context, node, node.radius + 3.6, truth === null ? fillShape : ringShape);
    context.strokeStyle = css(colour);
    context.lineWidth = width;
    context.stroke();
  };
  context.globalAlpha = 0.45;
  if (hovered?.node) ring(hovered.node, theme.ink, 1.6);
  for (const node of nodes) {
    context.globalAlpha = 0.22;
    ring(node, theme.accent, 9);
    context.globalAlpha = 1;
    ring(node, theme.ink, 2);
  }
  for (const node of linked.nodes) {
    context.globalAlpha = 0.25;
    ring(node, theme.ink, 13);
    context.globalAlpha = 1;
    ring(node, theme.ink, 3.5);
  }
  context.globalAlpha = 1;
}
