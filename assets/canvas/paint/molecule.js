// Skeletal formulae: carbon is a corner, other atoms are symbols, and scores are halos.

import { css, fromHex, mix } from "../colour.js";
import { between, distance, towards } from "../geometry.js";
import { clamp } from "../maths.js";
import { otherEnd } from "../model.js";
import { setFont } from "./font.js";
import { disc, glow } from "./nodes.js";

// The chemists' usual colours, for a light and for a dark background.
const ELEMENTS = {
  N: ["#2450d8", "#8fb0ff"],
  O: ["#d92b2b", "#ff8b85"],
  S: ["#a8820a", "#f0d055"],
  P: ["#d9690a", "#ffab5e"],
  F: ["#14953f", "#74e094"],
  Cl: ["#14953f", "#74e094"],
  Br: ["#9c3a1c", "#e8a080"],
  I: ["#8226ad", "#d69af5"],
};
const LARGEST_RING = 8;

const showsSymbol = (atom) => atom.name !== "C" || !atom.edges.length;
/** A faded part of a formula can still be read, but one at no opacity is gone. */
const legible = (opacity, floor) => clamp(opacity, Math.min(floor, 4 * opacity), 1);
const fontSize = (bondLength, { typeScale }) =>
  clamp(bondLength * 0.36 * Math.sqrt(typeScale), 7, 28 * typeScale);

export function paintMolecule(context, atoms, bonds, view) {
  paintHalos(context, atoms, bonds, view);
  for (const bond of bonds) paintBond(context, bond, view);
  setFont(context, `600 ${fontSize(view.gap, view.theme)}px ${view.theme.font}`);
  for (const atom of atoms.filter(showsSymbol)) {
    context.globalAlpha = legible(atom.look.opacity, 0.25);
    context.fillStyle = css(atomColour(atom, view.theme));
    context.fillText(atom.name, atom.sx, atom.sy + fontSize(view.gap, view.theme) * 0.05);
  }
  context.globalAlpha = 1;
}

/** A halo's colour as drawn: softened, so that the formula stays legible on top of it. */
export const haloColour = (colour, theme) => mix(theme.paper, colour, 0.62);

export function atomColour(atom, theme) {
  const colours = Object.hasOwn(ELEMENTS, atom.name) && ELEMENTS[atom.name];
  return colours ? fromHex(colours[theme.name === "dark" ? 1 : 0]) : theme.ink;
}

function paintHalos(context, atoms, bonds, { theme, gap }) {
  for (const { source, target, look } of bonds) {
    if (look.colour === null && !look.glow) continue;
    context.globalAlpha = Math.min(1, look.opacity * (look.colour === null ? look.glow * 0.6 : 1));
    context.strokeStyle = css(haloColour(look.colour ?? theme.accent, theme));
    context.lineWidth = gap * (look.exact ? clamp(0.14 + look.width * 0.035, 0.14, 0.4) : 0.28);
    line(context, { x: source.sx, y: source.sy }, { x: target.sx, y: target.sy });
  }
  for (const atom of atoms) {
    const { look } = atom;
    const radius = gap * 0.29 * look.size;
    context.globalAlpha = Math.min(1, look.opacity);
    if (look.glow > 0.02) glow(context, atom, 0, radius * 1.9, theme.accent, look.glow * 0.6);
    if (look.ring !== null) disc(context, atom, radius + 2.5, look.ring);
    if (look.fill === null && look.ring === null) continue;
    disc(context, atom, radius, haloColour(look.fill ?? theme.paper, theme));
  }
}

function paintBond(context, bond, { theme, gap, types }) {
  const order = bond.row < 0 ? "single" : types?.classes[types.values[bond.row]];
  const ends = [bond.source, bond.target];
  const centres = ends.map((atom) => ({ x: atom.sx, y: atom.sy }));
  const [from, to] = ends.map((atom, end) => {
    const clearance = fontSize(gap, theme) * (0.44 + 0.16 * atom.name.length);
    return towards(centres[end], centres[1 - end], showsSymbol(atom) ? clearance : 0);
  });
  const spacing = clamp(gap * 0.14, 2, 10) / (distance(from, to) || 1);
  const parallel = (offset, inset = 0) => {
    const [across, down] = [(to.y - from.y) * spacing * offset, (from.x - to.x) * spacing * offset];
    const [start, end] = [from, to].map(({ x, y }) => ({ x: x + across, y: y + down }));
    const [head, tail] = ends.map((atom) => (showsSymbol(atom) ? inset / 4 : inset));
    line(context, between(start, end, head), between(end, start, tail));
  };
  context.globalAlpha = legible(bond.look.opacity, 0.2);
  context.strokeStyle = css(mix(theme.paper, theme.ink, 0.9));
  context.lineWidth = clamp(gap * 0.034, 1, 2.8);
  const side = order === "double" || order === "aromatic" ? innerSide(bond) : 0;
  if (order === "double" && !side) return [-0.5, 0.5].forEach((offset) => parallel(offset));
  parallel(0);
  if (order === "triple") [-0.85, 0.85].forEach((offset) => parallel(offset, 0.08));
  if (order === "double") parallel(side * 1.15, 0.13);
  if (order !== "aromatic") return;
  context.setLineDash([gap * 0.085, gap * 0.105]);
  parallel((side || 1) * 1.15, 0.16);
  context.setLineDash([]);
}

function line(context, from, to) {
  context.beginPath();
  context.moveTo(from.x, from.y);
  context.lineTo(to.x, to.y);
  context.stroke();
}

/** The side on which a second line lies: inside the ring, else by the neighbours; 0 at a tip. */
function innerSide(bond) {
  const { source, target } = bond;
  if (source.edges.length < 2 || target.edges.length < 2) return 0;
  bond.beside ??=
    smallestRing(bond) ??
    [source, target].flatMap((atom) => atom.edges.map((edge) => otherEnd(edge, atom)));
  const lean = (atom) =>
    (target.sy - source.sy) * (atom.sx - source.sx) -
    (target.sx - source.sx) * (atom.sy - source.sy);
  return bond.beside.reduce((sum, atom) => sum + lean(atom), 0) >= -1 ? 1 : -1;
}

function smallestRing(bond) {
  const walks = [[bond.source]];
  const seen = new Set(walks[0]);
  for (const walk of walks) {
    for (const edge of walk.length < LARGEST_RING ? walk.at(-1).edges : []) {
      const next = otherEnd(edge, walk.at(-1));
      if (edge === bond || seen.has(next)) continue;
      if (next === bond.target) return walk;
      seen.add(next);
      walks.push([...walk, next]);
    }
  }
  return null;
}
