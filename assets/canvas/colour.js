// Colours are packed integers, 0xRRGGBB, so that tens of thousands mix and compare cheaply.

import { clamp, lerp } from "./maths.js";

export const fromHex = (text) => parseInt(text.slice(1), 16);

const MOST_SPELLINGS = 4096;
const spellings = new Map();

export function css(colour) {
  if (!spellings.has(colour)) {
    if (spellings.size > MOST_SPELLINGS) spellings.clear();
    spellings.set(colour, `#${(colour | 0x1000000).toString(16).slice(1)}`);
  }
  return spellings.get(colour);
}

export const translucent = (colour, alpha) =>
  `rgba(${colour >> 16},${(colour >> 8) & 255},${colour & 255},${alpha})`;

export function mix(from, to, share) {
  const channel = (shift) =>
    Math.round(lerp((from >> shift) & 255, (to >> shift) & 255, share)) << shift;
  return channel(16) | channel(8) | channel(0);
}

export const isLight = (colour) =>
  0.299 * (colour >> 16) + 0.587 * ((colour >> 8) & 255) + 0.114 * (colour & 255) > 150;

export function onRamp(stops, share) {
  const place = clamp(share, 0, 1) * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  return mix(stops[below], stops[below + 1], place - below);
}

/** The colour of one channel of a vector. */
export const heat = (theme, value, limit) =>
  value === null ? theme.paper : onRamp(theme.ramps.sign, 0.5 + value / limit / 2);

/** For a context's `font`. The size is in pixels, before the presentation mode enlarges it. */
export const typeface = (theme, weight, size) =>
  `${weight} ${size * theme.typeScale}px ${theme.font}`;

/** Streamlit's current theme, and the tones that derive from it. */
export function readTheme(root, ramps) {
  const style = getComputedStyle(root);
  const parser = document.createElement("canvas").getContext("2d");
  const read = (name) => {
    parser.fillStyle = style.getPropertyValue(`--st-${name}-color`);
    return fromHex(parser.fillStyle);
  };
  const [paper, ink, accent] = ["background", "text", "primary"].map(read);
  const name = isLight(paper) ? "light" : "dark";
  const slate = mix(ink, accent, 0.3);
  return {
    name,
    paper,
    ink,
    accent: name === "dark" ? mix(accent, 0xffffff, 0.2) : accent,
    line: mix(paper, slate, 0.62),
    blank: mix(paper, slate, name === "dark" ? 0.36 : 0.22),
    plain: mix(accent, paper, 0.12),
    muted: mix(paper, ink, 0.68),
    rule: mix(paper, ink, 0.13),
    font: style.fontFamily,
    typeScale: Number(style.getPropertyValue("--hopscope-type-scale")) || 1,
    ramps: { amount: ramps.amount[name].map(fromHex), sign: ramps.sign[name].map(fromHex) },
  };
}
