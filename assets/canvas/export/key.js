// The legend, painted. Unlike the one on the page it never scrolls, so every entry is in it.

import { css } from "../colour.js";
import { disc, outline } from "../paint/nodes.js";
import { traceFan } from "../paint/stubs.js";
import { shapeOf } from "../styling.js";
import { Pen } from "./lettering.js";

const MARK_WIDTHS = {
  fill: 11,
  ring: 11,
  line: 16,
  hull: 16,
  ramp: 96,
  wedge: 44,
  dashes: 22,
  stubs: 17,
};
const GAPS = { part: 5, entry: 11, row: 22 };
const WIDEST_NAME = 260;

export class PaintedKey {
  width = 0;
  height = 0;
  #placed = [];
  #theme;

  constructor(rows, theme, widest) {
    this.#theme = theme;
    const pens = [new Pen(theme, 600, 12.5, theme.ink), new Pen(theme, 400, 12.5, theme.muted)];
    const line = pens[0].lineHeight + 2;
    let [x, y] = [0, 0];
    const makeRoom = (width) => x > 0 && x + width > widest && ([x, y] = [0, y + line]);
    for (const { titles, entries } of rows) {
      const items = [titles, entries].flatMap((list, side) =>
        list.map((parts) => parts.map((part) => this.#measured(part, pens[side], widest))),
      );
      makeRoom(items.reduce((sum, item) => sum + widthOf(item) + GAPS.entry, -GAPS.entry));
      for (const item of items) {
        makeRoom(widthOf(item));
        item.forEach((piece, place) => {
          this.#placed.push({ ...piece, x, y });
          this.width = Math.max(this.width, x + piece.width);
          x += piece.width + (place < item.length - 1 ? GAPS.part : GAPS.entry);
        });
      }
      x += GAPS.row - GAPS.entry;
      this.height = y + line;
    }
  }

  paint(context, left, top) {
    for (const { part, pen, width, x, y } of this.#placed) {
      if (typeof part === "string") pen.write(context, part, left + x, top + y);
      else {
        const area = { left: left + x, middle: top + y + pen.lineHeight / 2, width };
        context.save();
        if (part.kind !== "ramp") context.fillStyle = context.strokeStyle = css(part.colour);
        MARKS[part.kind](context, area, part, this.#theme);
        context.restore();
      }
    }
  }

  #measured(part, pen, widest) {
    const { typeScale } = this.#theme;
    if (typeof part !== "string") return { part, pen, width: MARK_WIDTHS[part.kind] * typeScale };
    const text = pen.shortened(part, Math.min(WIDEST_NAME * typeScale, widest - 30));
    return { part: text, pen, width: pen.widthOf(text) };
  }
}

const widthOf = (item) => item.reduce((sum, { width }) => sum + width + GAPS.part, -GAPS.part);

const centreOf = ({ left, middle, width }) => ({ sx: left + width / 2, sy: middle });

function bar(context, { left, middle, width }, height) {
  context.beginPath();
  context.roundRect(left, middle - height / 2, width, height, height / 2);
  context.fill();
}

const MARKS = {
  fill: (context, area, { colour, code }) =>
    disc(context, centreOf(area), area.width / 2, colour, shapeOf(code)),
  ring(context, area, { code }) {
    context.lineWidth = 2.5;
    outline(context, centreOf(area), area.width / 2 - 1.25, shapeOf(code));
    context.stroke();
  },
  line: (context, area) => bar(context, area, 3),
  hull(context, area) {
    context.globalAlpha = 0.18;
    bar(context, area, area.width * 0.62);
    Object.assign(context, { globalAlpha: 1, lineWidth: 1.5 });
    context.stroke();
  },
  ramp(context, area, { stops }, { typeScale }) {
    const shades = context.createLinearGradient(area.left, 0, area.left + area.width, 0);
    stops.forEach((stop, place) => shades.addColorStop(place / (stops.length - 1), css(stop)));
    context.fillStyle = shades;
    bar(context, area, 9 * typeScale);
  },
  wedge(context, { left, middle, width }) {
    context.beginPath();
    context.moveTo(left, middle - 0.5);
    context.lineTo(left + width, middle - 3);
    context.lineTo(left + width, middle + 3);
    context.lineTo(left, middle + 0.5);
    context.fill();
  },
  dashes(context, { left, middle, width }) {
    Object.assign(context, { lineWidth: 2, lineCap: "butt" });
    context.setLineDash([5, 3.5]);
    context.beginPath();
    context.moveTo(left, middle);
    context.lineTo(left + width, middle);
    context.stroke();
  },
  stubs(context, { left, middle, width }) {
    const radius = width / 5;
    context.lineWidth = 1.2;
    outline(context, { sx: left + radius, sy: middle }, radius);
    traceFan(context, { x: left + radius, y: middle }, 0, [radius, width - radius * 2], 3);
    context.stroke();
  },
};
