// Small pieces that all panels use.

import { css, heat } from "../canvas/colour.js";
import { box, element, span } from "../canvas/dom.js";
import { clamp, formatNumber } from "../canvas/maths.js";

const MOST_CELLS = 128;

export const short = (value) => formatNumber(value, 3);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const largest = (vectors) =>
  vectors.reduce((most, vector) => vector.reduce((top, one) => Math.max(top, Math.abs(one)), most), 0) || 1;

export const loudest = (vector) =>
  vector.reduce((best, one, place) => (Math.abs(one) > Math.abs(vector[best]) ? place : best), 0);

export const heading = (text, ...rest) => box("heading", span("title", text), ...rest);

export function tabs(label, names, chosen, choose) {
  const buttons = names.map((name, place) =>
    element("button", { type: "button", "aria-pressed": place === chosen, onclick: () => choose(place) }, name),
  );
  return element("div", { className: "tabs", role: "group", "aria-label": label }, ...buttons);
}

/** With no low end, the brief form for a scale about zero. */
export function scaleKey(stops, low, high) {
  const ramp = span("ramp");
  ramp.style.background = `linear-gradient(to right, ${stops.map(css).join(",")})`;
  return low === null ? span("key", ramp, `±${formatNumber(high, 2)}`) : span("key", short(low), ramp, short(high));
}

export const stacked = (above, below) => span("stacked", span("above", ...above), span("below", below));

export function drawn(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** A vector as a row of coloured cells. A long one shows the largest value of each run. */
export function strip(vector, limit, theme, { marked = null, describe = null, pick = null } = {}) {
  const count = Math.min(vector.length, MOST_CELLS);
  const cellOf = (channel) => Math.floor((channel * count) / vector.length);
  const channels = Array(count).fill(null);
  vector.forEach((value, channel) => {
    const held = channels[cellOf(channel)];
    if (held === null || Math.abs(value) > Math.abs(vector[held])) channels[cellOf(channel)] = channel;
  });
  const cells = element("canvas", { width: count, height: 1 });
  const context = cells.getContext("2d");
  channels.forEach((channel, cell) => {
    context.fillStyle = css(heat(theme, vector[channel], limit));
    context.fillRect(cell, 0, 1, 1);
  });
  const made = box(`strip${count <= 48 ? " ruled" : ""}`, cells, marked !== null && span("marker"));
  made.style.setProperty("--cells", count);
  made.style.setProperty("--marked", cellOf(marked ?? 0));
  const under = (event) => {
    const { left, width } = made.getBoundingClientRect();
    return channels[clamp(Math.floor(((event.clientX - left) / width) * count), 0, count - 1)];
  };
  const name = describe ?? ((channel) => `channel ${channel}`);
  made.onpointermove = (event) => (made.title = `${name(under(event))}: ${formatNumber(vector[under(event)])}`);
  if (pick) made.onclick = (event) => pick(under(event));
  made.classList.toggle("pickable", Boolean(pick));
  return made;
}
