// A step's readout, painted: as many rows as the panel on the page shows without scrolling.

import { css, heat } from "../colour.js";
import { loudestChannels, scaleOf } from "../player/readout.js";
import { PaintedKey } from "./key.js";
import { Pen } from "./lettering.js";

const PADDING = 10;
const GAP = 7;
const STRIP_HEIGHT = 15;

export function paintReadings(context, step, theme, { x, y, width, height }) {
  const inner = width - 2 * PADDING;
  const rows = step.readout.map((reading) => readingRow(reading, step.limit, theme, inner));
  const scale = scaleOf(step, theme);
  const key = scale && new PaintedKey([{ titles: [], entries: [scale] }], theme, inner);
  const taken = () =>
    [...rows, key].reduce((sum, row) => sum + (row ? row.height + GAP : 0), PADDING);
  while (rows.length && taken() > height) rows.pop();
  if (!rows.length && !key) return;
  context.beginPath();
  context.roundRect(x, y, width, taken(), 8);
  Object.assign(context, {
    fillStyle: css(theme.paper),
    strokeStyle: css(theme.rule),
    lineWidth: 1,
  });
  context.fill();
  context.stroke();
  let top = y + PADDING - 2;
  for (const row of key ? [...rows, key] : rows) {
    row.paint(context, x + PADDING, top);
    top += row.height + GAP;
  }
}

function readingRow(reading, limit, theme, width) {
  const [bold, faint] = [
    new Pen(theme, 600, 12.5, theme.ink),
    new Pen(theme, 400, 12.5, theme.muted),
  ];
  const summary = faint.shortened(reading.text, width * 0.75);
  const name = bold.shortened(reading.name, width - faint.widthOf(summary) - 8);
  const channels = loudestChannels(reading.vector ?? []);
  const strip = channels.length ? STRIP_HEIGHT * theme.typeScale : 0;
  return {
    height: bold.lineHeight + (strip && strip + 2),
    paint(context, left, top) {
      bold.write(context, name, left, top);
      if (summary) faint.write(context, summary, left + width - faint.widthOf(summary), top);
      const cell = width / channels.length;
      channels.forEach((channel, place) => {
        context.fillStyle = css(heat(theme, reading.vector[channel], limit));
        context.fillRect(left + place * cell, top + bold.lineHeight + 2, cell + 0.3, strip);
      });
    },
  };
}
