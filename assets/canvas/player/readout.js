// Named vectors as heat strips. Hovering one gives its real numbers.

import { css, heat } from "../colour.js";
import { box, element, span } from "../dom.js";
import { clamp, formatNumber } from "../maths.js";
import { rampKey } from "../panels/keys.js";
import { legendEntry } from "../panels/legend.js";

const STRIP_PIXELS = 212;

const sharesScale = ({ readout, pulses, flow, pins }) =>
  [...readout, ...pulses, ...flow, ...pins].some((part) => part.vector);

export const needsReadout = (step) => step.readout.length > 0 || sharesScale(step);

export function readoutRows(step, theme) {
  const rows = step.readout.map((reading) => readingRow(reading, step.limit, theme));
  const scale = scaleOf(step, theme);
  return scale ? [...rows, box("scale", legendEntry(scale))] : rows;
}

export const scaleOf = (step, theme) =>
  sharesScale(step) ? rampKey(theme.ramps.sign, [-step.limit, step.limit]) : null;

function readingRow({ name, vector, text: resting }, limit, theme) {
  const value = span("value", resting);
  const head = box("head", element("span", { className: "name", title: name }, name), value);
  if (!vector?.length) return box("reading", head);
  const cells = loudestChannels(vector);
  const strip = element("canvas", {
    className: "strip",
    width: cells.length,
    height: 1,
    tabIndex: 0,
  });
  const context = strip.getContext("2d");
  cells.forEach((channel, cell) => {
    context.fillStyle = css(heat(theme, vector[channel], limit));
    context.fillRect(cell, 0, 1, 1);
  });
  let current = -1;
  const point = (cell) => {
    current = clamp(cell, 0, cells.length - 1);
    const channel = cells[current];
    value.textContent = `channel ${channel}: ${formatNumber(vector[channel])}`;
  };
  strip.setAttribute("aria-label", `${name}, ${vector.length} values`);
  strip.onpointermove = strip.onpointerdown = (event) =>
    point(Math.floor((event.offsetX / strip.clientWidth) * cells.length));
  strip.onpointerleave = strip.onblur = () => (value.textContent = resting);
  strip.onkeydown = (event) => {
    const stride = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!stride) return;
    event.preventDefault();
    point(current + stride);
  };
  return box("reading", head, strip);
}

/** A channel for each cell. Where a vector is longer than the strip, the largest of each run. */
export function loudestChannels(vector) {
  const count = Math.min(vector.length, STRIP_PIXELS);
  const cells = Array(count).fill(null);
  vector.forEach((value, channel) => {
    const cell = Math.floor((channel * count) / vector.length);
    if (cells[cell] === null || Math.abs(value) > Math.abs(vector[cells[cell]]))
      cells[cell] = channel;
  });
  return cells;
}
