// What lies at a point of the screen, or in a direction from a node.

import { distanceToSegment, pathOf, pointOn } from "../geometry.js";
import { cheapest } from "../maths.js";
import { hullCentre, traceHull } from "../paint/hulls.js";

const tester = document.createElement("canvas").getContext("2d");
const FADED_PENALTY = 6;

/** One of {node}, {edge} and {hull}, or null. `slack` is wider for a finger. */
export function pick(model, point, slack = 4) {
  const node = nodeAt(model, point, slack);
  if (node) return { node };
  const edge = edgeAt(model, point, slack + 1);
  if (edge) return { edge };
  const hull = hullAt(model, point);
  return hull && { hull };
}

export function nodeAt(model, { x, y }, slack = 4) {
  return cheapest(model.nodes, ({ sx, sy, radius, look }) => {
    if (Math.abs(sx - x) > radius + slack) return Infinity;
    const outside = Math.hypot(sx - x, sy - y) - radius;
    return outside > slack ? Infinity : outside + (look.opacity < 0.5 ? FADED_PENALTY : 0);
  });
}

function edgeAt(model, point, slack) {
  return cheapest(model.edges, (edge) => {
    const { source, target, look } = edge;
    // In a thicket of hairlines the pointer is always on one, which tells the user nothing.
    if (look.faded || (source.radius < 3 && !look.exact)) return Infinity;
    const curved = edge.bend !== 0 || source === target;
    const reach = curved ? 160 : slack;
    if (point.x < Math.min(source.sx, target.sx) - reach) return Infinity;
    if (point.x > Math.max(source.sx, target.sx) + reach) return Infinity;
    const gap = distanceToPath(point, pathOf(edge), curved ? 12 : 1);
    return gap <= slack + look.width / 2 ? gap : Infinity;
  });
}

function distanceToPath(point, path, pieces) {
  const corner = (piece) => pointOn(path, piece / pieces);
  const gaps = Array.from({ length: pieces }, (_, piece) =>
    distanceToSegment(point, corner(piece), corner(piece + 1)),
  );
  return Math.min(...gaps);
}

function hullAt(model, { x, y }) {
  return cheapest(model.hulls, (hull) => {
    if (!tester.isPointInPath(traceHull(new Path2D(), hull), x, y)) return Infinity;
    const centre = hullCentre(hull);
    return Math.hypot(centre.x - x, centre.y - y);
  });
}

/** The nearest node that lies roughly in this direction on screen. */
export function nodeTowards(model, from, [right, down]) {
  return cheapest(model.nodes, (node) => {
    const [across, below] = [node.x - from.x, from.y - node.y];
    const ahead = across * right + below * down;
    const aside = Math.abs(across * down - below * right);
    if (ahead <= 0) return Infinity;
    return (ahead + 2 * aside) * (node.look.faded ? 8 : 1);
  });
}
