// Text on the graph. Each piece claims room, most important first, so that none pile up.

import { css, fromHex, heat, mix } from "../colour.js";
import { distance, freestAngle, pathOf, pointOn, polar, towards } from "../geometry.js";
import { typeface } from "../theme.js";
import { setFont } from "./font.js";
import { hullCentre } from "./hulls.js";
import { insideFontSize } from "./nodes.js";

const CELL = 3;
const MOST_TRIED = 500;
const MOST_DODGED = 40;
const LONGEST = 26;
const WIDEST_STRIP = 48;

/** Which parts of the screen are taken. */
export class Room {
  constructor(width, height) {
    this.columns = Math.ceil(width / CELL);
    this.rows = Math.ceil(height / CELL);
    this.taken = new Uint8Array(this.columns * this.rows);
  }

  take({ x, y, width, height }) {
    const [left, right] = [x, x + width].map((side) => Math.floor(side / CELL));
    if (right < 0 || left >= this.columns) return;
    const last = Math.min(this.rows - 1, Math.floor((y + height) / CELL));
    for (let row = Math.max(0, Math.floor(y / CELL)); row <= last; row++) {
      const start = row * this.columns;
      this.taken.fill(1, start + Math.max(0, left), start + Math.min(this.columns, right + 1));
    }
  }

  isFree({ x, y, width, height }) {
    const sides = [x, x + width, y, y + height];
    const [left, right, top, bottom] = sides.map((side) => Math.floor(side / CELL));
    if (left < 0 || top < 0 || right >= this.columns || bottom >= this.rows) return false;
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        if (this.taken[row * this.columns + column]) return false;
      }
    }
    return true;
  }

  /** Takes the first of the boxes that is free; with `insist`, the first of all if none is. */
  claim(boxes, insist = false) {
    const found = boxes.find((one) => this.isFree(one)) ?? (insist ? boxes[0] : null);
    if (found) this.take(found);
    return found;
  }
}

export const centred = ({ x, y }, { width, height }) => ({
  x: x - width / 2,
  y: y - height / 2,
  width,
  height,
});

/** Places round a node: above, below, right, left, then the corners. */
export function around({ sx, sy, radius }, size, margin) {
  const [across, down] = [size.width, size.height].map((side) => side / 2 + radius + margin);
  const cut = radius * 0.3;
  const corners = [1, -1].flatMap((side) =>
    [-1, 1].map((level) => [side * (across - cut), level * (down - cut)]),
  );
  return [[0, -down], [0, down], [across, 0], [-across, 0], ...corners].map(([right, lower]) =>
    centred({ x: sx + right, y: sy + lower }, size),
  );
}

/** The same places, starting with those that lie clear of the node's edges. */
function beside(node, size, margin) {
  const places = around(node, size, margin);
  if (!node.edges.length || node.edges.length > MOST_DODGED) return places;
  const centre = { x: node.sx, y: node.sy };
  const looped = node.edges.some(({ source, target }) => source === target);
  const free = polar(centre, freestAngle(node) + (looped ? Math.PI / 2 : 0), 1);
  const stray = ({ x, y, width, height }) =>
    distance(free, towards(centre, { x: x + width / 2, y: y + height / 2 }, 1));
  return places.sort((one, other) => stray(one) - stray(other));
}

const shorten = (text) => (text.length > LONGEST ? `${text.slice(0, LONGEST - 1)}…` : text);

function write(context, text, area, colour, theme) {
  const [x, y] = [area.x + area.width / 2, area.y + area.height / 2 + 0.5];
  context.strokeStyle = css(theme.paper);
  context.lineWidth = 3.5;
  context.strokeText(text, x, y);
  context.fillStyle = css(colour);
  context.fillText(text, x, y);
}

export function paintNames(context, nodes, room, { theme }) {
  setFont(context, typeface(theme, 500, 12));
  for (const node of nodes.filter((one) => !insideFontSize(one, theme)).slice(0, MOST_TRIED)) {
    const text = shorten(node.name);
    const size = { width: context.measureText(text).width + 2, height: 11 * theme.typeScale };
    const area = room.claim(beside(node, size, CELL + 0.5));
    if (area) write(context, text, area, mix(theme.paper, theme.ink, 0.86), theme);
  }
}

/** The selected node is named even where there is no room. */
export function paintChosenName(context, node, room, { theme }) {
  if (insideFontSize(node, theme)) return;
  const tag = { text: node.name };
  const sides = around(node, tagSize(context, tag, theme), 7).slice(0, 4);
  paintTag(context, room.claim(sides, true), tag, { ...theme, paper: theme.ink, ink: theme.paper });
}

export function paintHullNames(context, hulls, room, { theme }) {
  setFont(context, typeface(theme, 700, 12));
  for (const hull of hulls.slice(0, MOST_TRIED).filter(({ nodes }) => nodes.length)) {
    const text = shorten(hull.id);
    const size = { width: context.measureText(text).width + 4, height: 12 * theme.typeScale };
    const centre = hullCentre(hull);
    const nearby = around({ sx: centre.x, sy: centre.y, radius: 0 }, size, 3);
    const area = room.claim([centred(centre, size), ...nearby]);
    if (area) write(context, text, area, mix(fromHex(hull.colour), theme.ink, 0.3), theme);
  }
}

export function paintEdgeLabels(context, labelled, room, { theme }) {
  for (const [edge, text] of labelled.slice(0, MOST_TRIED)) {
    const [path, size] = [pathOf(edge), tagSize(context, { text }, theme)];
    const area = room.claim([0.5, 0.35, 0.65].map((share) => centred(pointOn(path, share), size)));
    if (area) paintTag(context, area, { text }, theme);
  }
}

const stripWidth = (vector) => (vector?.length ? Math.min(WIDEST_STRIP, vector.length * 6) : 0);

/** A tag is a small card with a text, a heat strip or both. */
export function tagSize(context, { text, vector }, theme) {
  setFont(context, typeface(theme, 600, 11.5));
  const parts = [text ? context.measureText(shorten(text)).width + 2 : 0, stripWidth(vector)];
  const width = parts[0] + parts[1] + (parts[0] && parts[1] ? 10 : 7);
  return { width, height: 17 * theme.typeScale };
}

export function paintTag(context, area, { text, vector }, theme, limit = 1) {
  context.beginPath();
  context.roundRect(area.x, area.y, area.width, area.height, 5);
  context.fillStyle = css(theme.paper);
  context.fill();
  context.strokeStyle = css(mix(theme.paper, theme.line, 0.7));
  context.lineWidth = 1;
  context.stroke();
  const width = stripWidth(vector);
  const left = area.x + area.width - 3.5 - width;
  vector?.forEach((value, channel) => {
    const cell = width / vector.length;
    context.fillStyle = css(heat(theme, value, limit));
    context.fillRect(left + channel * cell, area.y + 3.5, cell + 0.3, area.height - 7);
  });
  if (!text) return;
  context.fillStyle = css(theme.ink);
  const middle = (area.x + (width ? left : area.x + area.width)) / 2;
  context.fillText(shorten(text), middle, area.y + area.height / 2 + 0.8);
}
