// A layout of the whole graph packs a receptive field into clumps joined by long edges.
// This lays the field out by itself, starting from where its nodes are.

import { bounds, clamp } from "./maths.js";
import { otherEnd } from "./model.js";

export const MOST_UNFOLDED = 600;
const ROUNDS = 60;
const WIDEST_STRETCH = 1.7;
const WIDEST_EDGE_PIXELS = 170;
const GOLDEN_ANGLE = 2.39996;

/** Places for the nodes, in pixels about the origin, that fill a box of about this size. */
export function unfold(nodes, { width, height }) {
  const hops = hopDistances(nodes);
  const start = fitted(nodes, 4, 4, 1, Infinity);
  // A slight twist parts nodes that start on one line, or at one point.
  const places = start.map(({ x, y }, place) => ({
    x: x + 0.05 * Math.cos(place * GOLDEN_ANGLE),
    y: y + 0.05 * Math.sin(place * GOLDEN_ANGLE),
  }));
  relax(places, hops);
  const filled = fitted(lyingDown(places), width, height, WIDEST_STRETCH, WIDEST_EDGE_PIXELS);
  separate(filled, clamp(0.6 * Math.sqrt((width * height) / nodes.length), 10, 70));
  return filled;
}

/** Hops between each pair, inside the set. Pairs that no path joins count as a little farther. */
function hopDistances(nodes) {
  const rowOf = new Map(nodes.map((node, row) => [node, row]));
  const neighbours = nodes.map((node) => {
    const near = [
      ...node.edges.map((edge) => otherEnd(edge, node)),
      ...node.hulls.flatMap((hull) => hull.nodes),
    ];
    return [...new Set(near)].filter((other) => rowOf.has(other)).map((other) => rowOf.get(other));
  });
  const table = nodes.map((_, origin) => {
    const hops = new Int16Array(nodes.length).fill(-1);
    const queue = [origin];
    hops[origin] = 0;
    for (const row of queue) {
      for (const next of neighbours[row]) {
        if (hops[next] >= 0) continue;
        hops[next] = hops[row] + 1;
        queue.push(next);
      }
    }
    return hops;
  });
  const apart = Math.max(...table.map((hops) => Math.max(...hops))) + 1;
  return table.map((hops) => hops.map((count) => (count < 0 ? apart : count)));
}

/** Stress majorisation: each node in turn goes to where its distances best match its hops. */
function relax(places, table) {
  const [xs, ys] = ["x", "y"].map((axis) => Float64Array.from(places, (place) => place[axis]));
  const weights = Float64Array.from({ length: places.length + 2 }, (_, hops) => hops && hops ** -2);
  for (let round = 0; round < ROUNDS; round++) {
    table.forEach((hops, own) => relaxOne(own, hops, weights, xs, ys));
  }
  places.forEach((place, row) => Object.assign(place, { x: xs[row], y: ys[row] }));
}

// In typed arrays and with no destructuring, since a hub's field makes millions of turns here.
function relaxOne(own, hops, weights, xs, ys) {
  let x = 0;
  let y = 0;
  let total = 0;
  for (let row = 0; row < xs.length; row++) {
    const across = xs[own] - xs[row];
    const up = ys[own] - ys[row];
    const weight = weights[hops[row]];
    const stretch = hops[row] / (Math.sqrt(across * across + up * up) || 1);
    x += weight * (xs[row] + across * stretch);
    y += weight * (ys[row] + up * stretch);
    total += weight;
  }
  if (total) [xs[own], ys[own]] = [x / total, y / total];
}

/** Turned so that the longest axis lies across the screen. */
function lyingDown(places) {
  const mean = (value) => places.reduce((sum, place) => sum + value(place), 0) / places.length;
  const [middleX, middleY] = [mean(({ x }) => x), mean(({ y }) => y)];
  const skew = mean(({ x, y }) => 2 * (x - middleX) * (y - middleY));
  const angle =
    Math.atan2(
      skew,
      mean(({ x, y }) => (x - middleX) ** 2 - (y - middleY) ** 2),
    ) / 2;
  const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
  return places.map(({ x, y }) => ({ x: x * cosine + y * sine, y: y * cosine - x * sine }));
}

function fitted(points, width, height, stretch, largestScale) {
  const { left, right, low, high } = bounds(points);
  const [across, up] = [width / (right - left || 1), height / (high - low || 1)];
  const scaleY = Math.min(across, up, largestScale);
  const scaleX = Math.min(across, scaleY * stretch, largestScale * 1.2);
  return points.map(({ x, y }) => ({
    x: (x - (left + right) / 2) * scaleX,
    y: (y - (low + high) / 2) * scaleY,
  }));
}

function separate(places, room) {
  for (let round = 0; round < 30; round++) {
    for (let first = 0; first < places.length; first++) {
      for (let second = 0; second < first; second++) pushApart(places[first], places[second], room);
    }
  }
}

function pushApart(one, other, room) {
  const across = one.x - other.x;
  const up = one.y - other.y;
  const distance = Math.sqrt(across * across + up * up);
  if (distance >= room || !distance) return;
  const push = (room - distance) / distance / 2;
  one.x += across * push;
  one.y += up * push;
  other.x -= across * push;
  other.y -= up * push;
}
