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
  for (let round = 0; round < ROUNDS; round++) {
    places.forEach((place, row) => relax(place, places, hops[row]));
  }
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

/** One node's step of stress majorisation: to where its distances best match its hops. */
function relax(place, places, hops) {
  let [x, y, total] = [0, 0, 0];
  for (let row = 0; row < places.length; row++) {
    if (!hops[row]) continue;
    const other = places[row];
    const [across, up, weight] = [place.x - other.x, place.y - other.y, 1 / hops[row] ** 2];
    const stretch = hops[row] / (Math.sqrt(across * across + up * up) || 1);
    x += weight * (other.x + across * stretch);
    y += weight * (other.y + up * stretch);
    total += weight;
  }
  if (total) Object.assign(place, { x: x / total, y: y / total });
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
  const [across, up] = [one.x - other.x, one.y - other.y];
  const distance = Math.sqrt(across * across + up * up);
  if (distance >= room || !distance) return;
  const push = (room - distance) / distance / 2;
  one.x += across * push;
  one.y += up * push;
  other.x -= across * push;
  other.y -= up * push;
}
