import { css, mix } from "../colour.js";
import { distance, pathOf, towards, trace } from "../geometry.js";
import { clamp } from "../maths.js";

/** Past this many, plain edges are hairlines drawn in batches: wider ones cost three times more. */
const MOST_DETAILED = 1800;
const ALPHA_STEPS = 24;
const BATCH = 400;

export function edgeWidth({ look, source, target }) {
  if (look.exact) return look.width;
  return Math.max(0.8, look.width * clamp(Math.min(source.radius, target.radius) / 9, 0.4, 1.15));
}

function edgeColour({ look }, theme) {
  const colour = look.colour ?? theme.line;
  return look.glow ? mix(colour, theme.accent, Math.min(1, look.glow)) : colour;
}

/** Plain edges are translucent, the more so the more there are, so that nodes stand out. */
function edgeAlpha({ look, source, target }, crowd) {
  const inFocus = source.focused && target.focused;
  const plain = inFocus ? 0.6 : clamp(0.62 - 0.1 * Math.log10(crowd / 60), 0.2, 0.62);
  const own = look.colour === null ? plain : look.exact ? 1 : plain + 0.3;
  return Math.min(1, look.opacity * (own + (1 - own) * Math.min(1, look.glow)));
}

export function paintEdges(context, edges, view) {
  const inBulk = (edge) =>
    (edges.length > MOST_DETAILED || (edge.look.faded && edges.length > 400)) &&
    edgeWidth(edge) < 1.6 &&
    edge.source !== edge.target;
  paintBulk(context, edges.filter(inBulk), view);
  const rest = edges.filter((edge) => !inBulk(edge));
  const weight = ({ look }) => look.opacity * look.width;
  const thinning = clamp(
    8 / Math.sqrt(rest.reduce((sum, { look }) => sum + look.glow, 0)),
    0.45,
    1,
  );
  for (const edge of rest.sort((one, other) => weight(one) - weight(other))) {
    context.globalAlpha =
      edgeAlpha(edge, view.crowd) * (1 - (1 - thinning) * Math.min(1, edge.look.glow));
    strokeEdge(context, edge, edgeColour(edge, view.theme), edgeWidth(edge), view.directed);
  }
  context.globalAlpha = 1;
}

function paintBulk(context, edges, { theme, crowd, pixelRatio }) {
  const batches = new Map();
  for (const edge of edges) {
    const alpha = Math.min(1, edgeAlpha(edge, crowd) * Math.sqrt(pixelRatio));
    const key = Math.ceil(alpha * ALPHA_STEPS) * 0x1000000 + edgeColour(edge, theme);
    if (batches.has(key)) batches.get(key).push(edge);
    else batches.set(key, [edge]);
  }
  context.save();
  context.lineWidth = 1 / pixelRatio;
  context.lineCap = "butt";
  for (const [key, batch] of batches) {
    context.globalAlpha = Math.floor(key / 0x1000000) / ALPHA_STEPS;
    context.strokeStyle = css(key % 0x1000000);
    for (let start = 0; start < batch.length; start += BATCH) {
      context.beginPath();
      for (const { source, target } of batch.slice(start, start + BATCH)) {
        context.moveTo(source.sx, source.sy);
        context.lineTo(target.sx, target.sy);
      }
      context.stroke();
    }
  }
  context.restore();
}

export function strokeEdge(context, edge, colour, width, arrow) {
  if (width <= 0) return;
  const path = pathOf(edge);
  context.strokeStyle = context.fillStyle = css(colour);
  context.lineWidth = width;
  if (arrow) path[3] = paintArrowhead(context, path, width, edge.target.radius);
  if (edge.bend || edge.source === edge.target) trace(context, path);
  else {
    context.beginPath();
    context.moveTo(path[0].x, path[0].y);
    context.lineTo(path[3].x, path[3].y);
  }
  context.stroke();
}

/** Returns the point at which the line should stop. */
function paintArrowhead(context, [, , control, end], width, radius) {
  const wanted = clamp(radius * 0.7, 4, 8) + width * 1.5;
  const length = Math.min(wanted, distance(control, end) * 1.5) || 1;
  const tip = towards(end, control, 1.5);
  const base = towards(end, control, 1.5 + length);
  const [across, down] = [(base.y - tip.y) * 0.42, (tip.x - base.x) * 0.42];
  const notch = towards(end, control, 1.5 + length * 0.8);
  context.beginPath();
  context.moveTo(tip.x, tip.y);
  context.lineTo(base.x + across, base.y + down);
  context.lineTo(notch.x, notch.y);
  context.lineTo(base.x - across, base.y - down);
  context.fill();
  return towards(end, control, 1.5 + length * 0.8 + width / 2);
}

/** Dashed lines that are no edges of the graph. */
export function paintLinks(context, links, { theme, directed }) {
  context.setLineDash([6, 6]);
  for (const link of links) {
    const strength = clamp(link.strength ?? 0, 0, 1);
    context.globalAlpha = 0.45 + 0.55 * strength;
    strokeEdge(context, link, theme.accent, 1.2 + 1.4 * strength, directed);
  }
  context.setLineDash([]);
  context.globalAlpha = 1;
}
