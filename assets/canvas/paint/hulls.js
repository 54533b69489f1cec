// A hyperedge is a rounded hull. Spokes tell its members from nodes that only lie inside it.

import { convexHull } from "../geometry.js";
import { TURN, clamp } from "../maths.js";

export function hullCentre({ nodes }) {
  const mean = (axis) => nodes.reduce((sum, node) => sum + node[axis], 0) / nodes.length;
  return { x: mean("sx"), y: mean("sy") };
}

/** Adds the outline to a path, or to a context's current one. */
export function traceHull(outline, hull) {
  const corners = convexHull(hull.nodes.map((node) => ({ x: node.sx, y: node.sy })));
  const radius = hull.nodes.reduce((widest, node) => Math.max(widest, node.radius), 0);
  // Hulls that share a corner get different margins, so that each outline can be followed.
  const margin = radius * (1.35 + 0.2 * (hull.row % 5));
  const outwards = (from, to) => Math.atan2(to.y - from.y, to.x - from.x) - TURN / 4;
  corners.forEach((corner, place) => {
    const start = outwards(corners.at(place - 1), corner);
    const end = outwards(corner, corners[(place + 1) % corners.length]);
    outline.arc(corner.x, corner.y, margin, start, corners.length > 1 ? end : start + TURN);
  });
  outline.closePath();
  return outline;
}

export function paintHulls(context, hulls, lit = false) {
  const overlap = clamp(2 / Math.sqrt(hulls.length), 0.45, 1);
  for (const hull of hulls.filter(({ nodes }) => nodes.length)) {
    const opacity = hull.nodes.reduce((most, { look }) => Math.max(most, look.opacity), 0);
    const strength = lit ? 1 : opacity * overlap;
    context.beginPath();
    traceHull(context, hull);
    context.fillStyle = context.strokeStyle = hull.colour;
    context.globalAlpha = (lit ? 0.12 / hulls.length : 0.13) * strength;
    context.fill();
    context.globalAlpha = Math.min(1, (lit ? 1 : 0.95) * strength);
    context.lineWidth = lit ? 2.2 : hulls.length > 200 ? 0.5 : 1.3;
    context.stroke();
    if (lit || hulls.length <= 200) paintSpokes(context, hull, lit ? 0.9 : 0.55 * strength);
  }
  context.globalAlpha = 1;
}

function paintSpokes(context, hull, alpha) {
  const centre = hullCentre(hull);
  context.globalAlpha = alpha;
  context.lineWidth = 1;
  context.beginPath();
  for (const { sx, sy, radius } of hull.nodes) {
    const share = Math.min(1, radius / Math.hypot(centre.x - sx, centre.y - sy));
    context.moveTo(centre.x, centre.y);
    context.lineTo(sx + (centre.x - sx) * share, sy + (centre.y - sy) * share);
  }
  context.stroke();
}
