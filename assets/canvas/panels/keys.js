// A key to every colour, width and dash on the canvas, as data: the legend and the exports draw it.
// A row has titles and entries. Each is a list of parts, and a part is a text or a mark.

import { fromHex, mix } from "../colour.js";
import { formatNumber } from "../maths.js";
import { haloColour } from "../paint/molecule.js";
import { weightRange } from "../styling.js";

const MOST_CLASSES = 200;

const mark = (kind, colour, code = 0) => ({ kind, colour, code });

const row = (titles, entries) => ({ titles, entries });

const scaleKey = (middle, [low, high]) => [formatNumber(low, 3), middle, formatNumber(high, 3)];

export const rampKey = (stops, span) => scaleKey({ kind: "ramp", stops }, span);

export function keyRows({ data }, look, animation, theme) {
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
  if (weights) rows.push(row([["Weight"]], [scaleKey(mark("wedge", theme.line), weights)]));
  if (look.links.length) rows.push(row([], [[mark("dashes", theme.accent), look.linksTitle]]));
  if (data.hyperedges.length) rows.push(hullRow(data.hyperedges, theme));
  if (data.holders.length) rows.push(row([], [["∴ holds a graph"]]));
  if (data.hidden?.some(Boolean)) {
    rows.push(row([], [[mark("stubs", theme.line), "has hidden neighbours"]]));
  }
  return rows;
}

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
    marked ? [mark(kind, theme.line), title] : [title],
  );
  if (!colouring.classes) {
    return row(heads, [rampKey(theme.ramps[colouring.kind].map(tint), colouring.span)]);
  }
  const { kind } = uses[0];
  const entries = colouring.classes
    .slice(0, MOST_CLASSES)
    .map((name, code) => [mark(kind, tint(fromHex(colouring.colours[code])), code), name]);
  const unlisted = colouring.classes.length - entries.length;
  if (unlisted) entries.push([`and ${unlisted} more`]);
  if (missing) entries.push([mark(kind, kind === "line" ? theme.line : theme.blank), missing]);
  return row(heads, entries);
}

function hullRow(hyperedges, theme) {
  const entries =
    hyperedges.length > 24
      ? [[mark("hull", mix(theme.line, theme.accent, 0.5)), "each has its own hull"]]
      : hyperedges.map(({ id, colour }) => [mark("hull", fromHex(colour)), id]);
  return row([["Hyperedges"]], entries);
}
