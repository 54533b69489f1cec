// Turns the server's styles into a `look` for each node and edge.

import { fromHex, onRamp } from "./colour.js";

const OUT_OF_FOCUS = 0.11;
const HUES = 8;
const AMOUNTS = ["size", "width", "opacity", "glow"];

/** Once the hues run out, classes differ in shape as well. */
export const shapeOf = (code) => (code < 0 ? 0 : Math.floor(code / HUES) % 4);

/** Null where the value is missing. */
function colourAt(colouring, entry, theme) {
  const value = colouring.values[entry];
  if (colouring.kind === "class") return value < 0 ? null : fromHex(colouring.colours[value]);
  if (value === null) return null;
  const [low, high] = colouring.span;
  return onRamp(theme.ramps[colouring.kind], (value - low) / (high - low || 1));
}

/** Calls `visit(item, entry)` for each node or edge that a style names. */
export function eachStyled(style, items, visit) {
  if (style.rows) style.rows.forEach((row, entry) => visit(items[row], entry));
  else items.forEach(visit);
}

/** Gives `(look, entry) => …`, which applies the style. It runs for thousands of items a click. */
export function styler(style, theme) {
  const amounts = AMOUNTS.filter((name) => (style[name] ?? null) !== null);
  const colourings = ["fill", "ring", "colour"].filter((name) => style[name]);
  const { width, places, labels } = style;
  return (look, entry) => {
    for (const name of amounts) {
      const given = Array.isArray(style[name]) ? style[name][entry] : style[name];
      if (typeof given === "number") look[name] = Math.max(0, given);
    }
    if (typeof width === "number" || width?.[entry] >= 0) look.exact = true;
    if (places && places[2 * entry] !== null && places[2 * entry + 1] !== null) {
      look.place = { x: places[2 * entry], y: places[2 * entry + 1] };
    }
    if (labels) look.label = labels[entry];
    for (const name of colourings) look[name] = colourAt(style[name], entry, theme);
    if (style.fill) look.fillShape = shapeAt(style.fill, entry);
    if (style.ring) look.ringShape = shapeAt(style.ring, entry);
    if (colourings.length) look.origin = { style, entry, below: look.origin };
  };
}

/** For each of a look's colours, the colouring and the entry that gave it. */
export function sourcesOf({ origin }) {
  if (!origin) return {};
  const sources = sourcesOf({ origin: origin.below });
  for (const name of ["fill", "ring", "colour"]) {
    if (origin.style[name]) sources[name] = [origin.style[name], origin.entry];
  }
  return sources;
}

const shapeAt = ({ kind, values }, entry) => (kind === "class" ? shapeOf(values[entry]) : 0);

/** Nodes and edges share one shape of look, since copying is many times faster that way. */
const plainLook = (fill) => ({
  fill,
  ring: null,
  colour: null,
  fillShape: 0,
  ringShape: 0,
  size: 1,
  width: 1.4,
  opacity: 1,
  glow: 0,
  exact: false,
  faded: false,
  label: "",
  place: null,
  origin: null,
});

/** Every place to which a style or a step sends a node. */
export function waypoints(look, animation) {
  const lists = [look, ...(animation?.steps ?? [])].map((style) => style.nodes?.places ?? []);
  const points = lists.flatMap((list) =>
    list.flatMap((x, at) => (at % 2 ? [] : { x, y: list[at + 1] })),
  );
  return points.filter(({ x, y }) => x !== null && y !== null);
}

export function dress(model, look, theme) {
  const focus = look.focus?.length ? new Set(look.focus) : null;
  const anyColour = look.nodes.fill || look.nodes.ring || model.data.molecular;
  const fill = anyColour ? null : theme.plain;
  for (const node of model.nodeRows.concat(model.nodes.filter((one) => one.row < 0))) {
    node.focused = Boolean(focus?.has(node.row));
    node.base = plainLook(fill);
  }
  dressEdges(model, theme);
  for (const [style, items] of [
    [look.nodes, model.nodeRows],
    [look.edges, model.edgeRows],
  ]) {
    const restyle = styler(style, theme);
    eachStyled(style, items, (item, entry) => restyle(item.base, entry));
  }
  paintPending(model, look, theme);
  if (focus) fadeUnfocused(model);
  for (const items of [model.nodes, model.edges]) {
    for (const item of items) [item.look, item.lifted] = [item.base, false];
  }
}

/** The smallest and largest weight, if they differ. */
export function weightRange({ weights, molecular }) {
  let [low, high] = [Infinity, 0];
  for (const weight of molecular ? [] : (weights ?? [])) {
    if (weight === null) continue;
    [low, high] = [Math.min(low, Math.abs(weight)), Math.max(high, Math.abs(weight))];
  }
  return low < high ? [low, high] : null;
}

function dressEdges(model, theme) {
  const { types, weights, molecular } = model.data;
  const range = weightRange(model.data);
  for (const edge of model.edgeRows.concat(model.edges.filter((one) => one.row < 0))) {
    edge.base = plainLook(null);
    if (edge.row < 0) continue;
    if (types && !molecular) edge.base.colour = colourAt(types, edge.row, theme);
    if (range) {
      const share = Math.max(0, Math.abs(weights[edge.row]) - range[0]) / (range[1] - range[0]);
      edge.base.width = 0.9 + 4.6 * share ** 0.8;
    }
  }
}

function fadeUnfocused({ nodes, edges }) {
  const outside = [
    ...nodes.filter((node) => !node.focused),
    ...edges.filter((edge) => !edge.source.focused || !edge.target.focused),
  ];
  for (const { base } of outside) {
    base.opacity = Math.min(base.opacity, OUT_OF_FOCUS);
    base.faded = true;
  }
}

/** Where the label shows, and its classes, with any that were painted a moment ago. */
export function labelClasses(model, look) {
  const channel = look.nodes.ring?.kind === "class" ? "ring" : "fill";
  const painted = model.nodes.map((node) => node.painted).filter(Boolean);
  const classes = [...new Set([...(look.nodes[channel]?.classes ?? []), ...painted])];
  return { channel, classes };
}

function paintPending(model, look, theme) {
  const painted = model.nodes.filter((node) => node.painted !== undefined);
  if (!painted.length) return;
  const { channel, classes } = labelClasses(model, look);
  const values = painted.map((node) => classes.indexOf(node.painted));
  const colours = classes.map((_, code) => look.palette[code % look.palette.length]);
  const colouring = {
    kind: "class",
    title: "Class",
    missing: "no label",
    values,
    classes,
    colours,
  };
  const restyle = styler({ [channel]: colouring }, theme);
  painted.forEach((node, entry) => restyle(node.base, entry));
}
