// Where only a part of the graph is drawn, stubs mark the nodes whose other edges are left out.

import { css } from "../colour.js";
import { polar } from "../geometry.js";
import { clamp } from "../maths.js";
import { otherEnd } from "../model.js";

const FAN = [[0], [-0.3, 0.3], [-0.5, 0, 0.5]];

export function paintStubs(context, nodes, { theme }) {
  context.beginPath();
  for (const node of nodes) {
    if (!node.hidden || node.look.opacity < 0.5) continue;
    const reach = node.radius + clamp(node.radius * 0.9, 3, 9);
    traceFan(
      context,
      { x: node.sx, y: node.sy },
      outwards(node),
      [node.radius, reach],
      node.hidden,
    );
  }
  context.strokeStyle = css(theme.line);
  context.lineWidth = 1.2;
  context.stroke();
}

export function traceFan(context, centre, angle, radii, count) {
  for (const turn of FAN[Math.min(count, FAN.length) - 1]) {
    const [from, to] = radii.map((radius) => polar(centre, angle + turn, radius));
    context.moveTo(from.x, from.y);
    context.lineTo(to.x, to.y);
  }
}

/** Away from the neighbours that are drawn. */
function outwards(node) {
  const pull = (axis) =>
    node.edges.reduce((sum, edge) => sum + node[axis] - otherEnd(edge, node)[axis], 0);
  return Math.atan2(pull("sy"), pull("sx"));
}
