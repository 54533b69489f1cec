// Fill is the prediction and the ring is the truth.

import { css, inkOn, mix, translucent } from "../colour.js";
import { TURN, clamp } from "../maths.js";
import { setFont } from "./font.js";

// Corners, the first corner's angle, and a radius that gives about the circle's area.
const POLYGONS = [null, [4, TURN / 8, 1.22], [4, 0, 1.22], [3, -TURN / 4, 1.36]];

export function outline(context, { sx, sy }, radius, shape = 0) {
  context.beginPath();
  if (!shape) return context.arc(sx, sy, Math.max(radius, 0), 0, TURN);
  const [corners, first, stretch] = POLYGONS[shape];
  for (let corner = 0; corner < corners; corner++) {
    const angle = first + (corner * TURN) / corners;
    context.lineTo(
      sx + Math.cos(angle) * radius * stretch,
      sy + Math.sin(angle) * radius * stretch,
    );
  }
  context.closePath();
}

export function disc(context, place, radius, colour, shape) {
  context.fillStyle = css(colour);
  if (radius < 1.5) {
    const side = radius * 1.8;
    return context.fillRect(place.sx - side / 2, place.sy - side / 2, side, side);
  }
  outline(context, place, radius, shape);
  context.fill();
}

export function glow(context, { sx, sy }, inner, outer, colour, strength) {
  const light = context.createRadialGradient(sx, sy, inner, sx, sy, outer);
  light.addColorStop(0, translucent(colour, strength));
  light.addColorStop(0.45, translucent(colour, strength * 0.35));
  light.addColorStop(1, translucent(colour, 0));
  context.fillStyle = light;
  outline(context, { sx, sy }, outer);
  context.fill();
}

/** Even on a speck, most of the area is fill. */
const innerRadius = ({ radius, look }) => {
  if (look.ring === null) return radius;
  return radius < 6 ? radius * 0.76 : radius - clamp(radius * 0.2, 1.7, 3.2) - 1.2;
};

/** The size at which a node's name fits inside it; 0 if it does not. */
export function insideFontSize(node, { typeScale }) {
  const room = innerRadius(node);
  const size = Math.min(13.5 * typeScale, room * 1.25, (room * 3.3) / node.letters);
  return size >= 8 * typeScale ? Math.floor(size * 2) / 2 : 0;
}

export function paintNodes(context, nodes, { theme }) {
  const glowing = nodes.filter((node) => node.look.glow >= 0.02);
  // Many glows would merge into a fog.
  const thinning = clamp(
    4.5 / Math.sqrt(glowing.reduce((sum, { look }) => sum + look.glow, 0)),
    0.4,
    1,
  );
  for (const node of glowing) {
    context.globalAlpha = Math.min(1, node.look.opacity * thinning);
    const strength = 0.62 * Math.min(1, node.look.glow);
    glow(
      context,
      node,
      node.radius * 0.8,
      node.radius * 1.8 + 9 * thinning,
      theme.accent,
      strength,
    );
  }
  // The faint never cover the bright, and specks never cover a name.
  const layers = [[], [], []];
  for (const node of nodes) {
    layers[node.look.opacity < 0.5 ? 0 : insideFontSize(node, theme) ? 2 : 1].push(node);
  }
  for (const layer of layers) for (const node of layer) paintNode(context, node, theme);
  context.globalAlpha = 1;
}

function paintNode(context, node, theme) {
  const { look, radius } = node;
  const fill = look.fill ?? theme.blank;
  const inner = innerRadius(node);
  context.globalAlpha = Math.min(1, look.opacity);
  if (radius >= 4 && look.opacity >= 0.5) {
    disc(
      context,
      node,
      radius + 1.2,
      theme.paper,
      look.ring === null ? look.fillShape : look.ringShape,
    );
  }
  if (look.ring !== null) paintRing(context, node, inner);
  disc(context, node, inner, fill, look.fillShape);
  if (radius >= 5 && look.ring === null) {
    context.strokeStyle = css(mix(fill, theme.ink, 0.28));
    context.lineWidth = 1;
    context.stroke();
  }
  const contrast = inkOn(fill);
  if (node.holder) paintHolderMark(context, node, inner, contrast);
  const size = look.faded && look.opacity < 0.5 ? 0 : insideFontSize(node, theme);
  if (!size) return;
  setFont(context, `600 ${size}px ${theme.font}`);
  context.fillStyle = css(look.opacity < 0.5 ? theme.ink : contrast);
  context.fillText(node.name, node.sx, node.sy + size * 0.06, inner * 1.8);
}

function paintRing(context, node, inner) {
  const { look, radius } = node;
  if (radius < 6) return disc(context, node, radius, look.ring, look.ringShape);
  context.lineWidth = radius - inner - 1.2;
  context.strokeStyle = css(look.ring);
  outline(context, node, radius - context.lineWidth / 2, look.ringShape);
  context.stroke();
}

/** A tiny triangle graph says that the node holds a graph. */
function paintHolderMark(context, { sx, sy }, room, colour) {
  if (room < 5) return disc(context, { sx, sy }, room * 0.4, colour);
  const centre = { sx, sy: sy + room * 0.06 };
  context.strokeStyle = css(colour);
  context.lineWidth = room / 11;
  outline(context, centre, (room * 0.5) / POLYGONS[3][2], 3);
  context.stroke();
  for (const third of [0, 1, 2]) {
    const angle = (third / 3 - 0.25) * TURN;
    const corner = {
      sx: sx + Math.cos(angle) * room * 0.5,
      sy: centre.sy + Math.sin(angle) * room * 0.5,
    };
    disc(context, corner, room * 0.19, colour);
  }
}
