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

/** For text on a fill. */
export const inkOn = (fill) => (isLight(fill) ? 0x161a26 : 0xffffff);

export function onRamp(stops, share) {
  const place = clamp(share, 0, 1) * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  return mix(stops[below], stops[below + 1], place - below);
}

/** The colour of one channel of a vector. */
export const heat = (theme, value, limit) =>
  value === null ? theme.paper : onRamp(theme.ramps.sign, 0.5 + value / limit / 2);
