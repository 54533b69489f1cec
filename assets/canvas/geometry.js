// Paths on screen. Each is a cubic Bézier curve, as four points, from rim to rim.

import { otherEnd } from "./model.js";
import { TURN, cheapest, clamp, lerp } from "./maths.js";

const centreOf = (node) => ({ x: node.sx, y: node.sy });

export const between = (from, to, share) => ({
  x: lerp(from.x, to.x, share),
  y: lerp(from.y, to.y, share),
});

export const distance = (from, to) => Math.hypot(to.x - from.x, to.y - from.y);

export const towards = (from, to, length) => between(from, to, length / (distance(from, to) || 1));

export const polar = (from, angle, length) => ({
  x: from.x + Math.cos(angle) * length,
  y: from.y + Math.sin(angle) * length,
});

export function pathOf({ source, target, bend }) {
  if (source === target) return loopPath(source, bend);
  const [from, to] = [centreOf(source), centreOf(target)];
  const length = distance(from, to) || 1;
  const offset = (bend * clamp(length * 0.34, 14, 52)) / length;
  const middle = between(from, to, 0.5);
  const control = {
    x: middle.x + (to.y - from.y) * offset,
    y: middle.y - (to.x - from.x) * offset,
  };
  const start = towards(from, control, Math.min(source.radius, length / 2));
  const end = towards(to, control, Math.min(target.radius, length / 2));
  const pull = bend ? control : between(start, end, 0.5);
  return [start, between(start, pull, 2 / 3), between(end, pull, 2 / 3), end];
}

function loopPath(node, level) {
  const [centre, angle] = [centreOf(node), freestAngle(node)];
  const reach = (node.radius * 2.6 + 22) * (1 + 0.32 * level);
  return [
    polar(centre, angle - 0.5, node.radius),
    polar(centre, angle - 0.62, reach),
    polar(centre, angle + 0.62, reach),
    polar(centre, angle + 0.5, node.radius),
  ];
}

/** The middle of the widest gap between a node's edges. */
export function freestAngle(node) {
  const angles = node.edges
    .map((edge) => otherEnd(edge, node))
    .filter((other) => other !== node)
    .map((other) => Math.atan2(other.sy - node.sy, other.sx - node.sx))
    .sort((one, other) => one - other);
  if (!angles.length) return -TURN / 8;
  const gaps = angles.map((angle, place) => [angle, angles[place + 1] ?? angles[0] + TURN]);
  const [from, to] = cheapest(gaps, ([start, end]) => start - end);
  return (from + to) / 2;
}

export function pointOn([start, first, second, end], share) {
  const rest = 1 - share;
  const blend = (axis) =>
    rest ** 3 * start[axis] +
    3 * rest * share * (rest * first[axis] + share * second[axis]) +
    share ** 3 * end[axis];
  return { x: blend("x"), y: blend("y") };
}

export function trace(context, [start, first, second, end]) {
  context.beginPath();
  context.moveTo(start.x, start.y);
  context.bezierCurveTo(first.x, first.y, second.x, second.y, end.x, end.y);
}

export function distanceToSegment(point, from, to) {
  const [across, down] = [to.x - from.x, to.y - from.y];
  const along = (point.x - from.x) * across + (point.y - from.y) * down;
  return distance(point, between(from, to, clamp(along / (across ** 2 + down ** 2 || 1), 0, 1)));
}

/** The corners of the convex hull, clockwise on screen (Andrew's monotone chain). */
export function convexHull(points) {
  const sorted = [...points].sort((one, other) => one.x - other.x || one.y - other.y);
  if (sorted.length < 3) return sorted;
  const turn = (from, over, to) =>
    (over.x - from.x) * (to.y - from.y) - (over.y - from.y) * (to.x - from.x);
  const half = (ordered) => {
    const chain = [];
    for (const point of ordered) {
      while (chain.length > 1 && turn(chain.at(-2), chain.at(-1), point) <= 0) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  return [...half(sorted), ...half(sorted.reverse())];
}
