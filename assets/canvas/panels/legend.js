// A key to every colour, width and dash on the canvas.

import { css, fromHex, mix } from "../colour.js";
import { box, element, span } from "../dom.js";
import { formatNumber } from "../maths.js";
import { haloColour } from "../paint/molecule.js";
import { shapeOf, weightRange } from "../styling.js";

const MOST_CLASSES = 200;

export function swatch(kind, colour, code = 0) {
  const made = span(`swatch ${kind} shape-${kind === "line" ? 0 : shapeOf(code)}`);
  made.style.setProperty("--colour", css(colour));
  return made;
}

export function rampKey(stops, [low, high]) {
  const bar = span("ramp");
  bar.style.background = `linear-gradient(to right, ${stops.map(css).join(",")})`;
  return span("entry", formatNumber(low, 3), bar, formatNumber(high, 3));
}

export function legendRows({ data }, look, animation, theme) {
  const styles = [look, ...(animation?.steps ?? [])];
  const tint = (colour) => (data.molecular ? haloColour(colour, theme) : colour);
  const typed = data.types && !data.molecular && !(look.edges.colour && !look.edges.rows);
  const uses = [
    ...styles.map((style) => ["fill", style.nodes?.fill]),
    ...styles.map((style) => ["ring", style.nodes?.ring]),
    ...styles.map((style) => ["line", style.edges?.colour]),
    ["line", typed && data.types],
  ];
  const rows = [...mergeAlike(uses)].map((group) => colourRow(group, tint, theme));
  const weights = !look.edges.width && weightRange(data);
  if (weights) {
    const [low, high] = weights.map((weight) => formatNumber(weight, 3));
    rows.push(row([span("title", "Weight")], [span("entry", low, span("wedge"), high)]));
  }
  if (look.links.length) rows.push(row([], [span("entry", span("dashes"), look.linksTitle)]));
  if (data.hyperedges.length) rows.push(hullRow(data.hyperedges, theme));
  if (data.holders.length) rows.push(row([], [span("entry", "∴ holds a graph")]));
  return rows;
}

const row = (titles, entries) => box("legend-row", ...titles, ...entries);

/** Colourings with the same classes, or the same scale, share one row. */
function mergeAlike(uses) {
  const groups = new Map();
  for (const [kind, colouring] of uses.filter(([, given]) => given)) {
    const key = JSON.stringify([colouring.kind, colouring.classes ?? colouring.span]);
    if (!groups.has(key)) groups.set(key, { colouring, titles: new Map(), missing: null });
    const group = groups.get(key);
    group.titles.set(`${kind} ${colouring.title}`, { kind, title: colouring.title });
    if (colouring.classes && kind !== "ring" && colouring.values.some((code) => code < 0)) {
      group.missing = colouring.missing;
    }
  }
  return groups.values();
}

function colourRow({ colouring, titles, missing }, tint, theme) {
  const uses = [...titles.values()];
  const kinds = new Set(uses.map(({ kind }) => kind));
  const oneTitle = uses.every(({ title }) => title === uses[0].title);
  const marked = !oneTitle && kinds.size > 1;
  const heads = (oneTitle ? uses.slice(0, 1) : uses).map(({ kind, title }) =>
    span("title", marked && swatch(kind, theme.line), title),
  );
  if (!colouring.classes) {
    return row(heads, [rampKey(theme.ramps[colouring.kind].map(tint), colouring.span)]);
  }
  const { kind } = uses[0];
  const entries = colouring.classes.slice(0, MOST_CLASSES).map((name, code) => {
    const mark = swatch(kind, tint(fromHex(colouring.colours[code])), code);
    return element("span", { className: "entry", title: name }, mark, span("name", name));
  });
  const unlisted = colouring.classes.length - entries.length;
  if (unlisted) entries.push(span("entry", `and ${unlisted} more`));
  const blank = kind === "line" ? theme.line : theme.blank;
  if (missing) entries.push(span("entry", swatch(kind, blank), missing));
  return row(heads, entries);
}

function hullRow(hyperedges, theme) {
  const entries =
    hyperedges.length > 24
      ? [span("entry", swatch("hull", mix(theme.line, theme.accent, 0.5)), "each has its own hull")]
      : hyperedges.map(({ id, colour }) =>
          span("entry", swatch("hull", fromHex(colour)), span("name", id)),
        );
  return row([span("title", "Hyperedges")], entries);
}
