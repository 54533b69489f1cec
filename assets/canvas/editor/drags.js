// The editor's drags. While one lasts, it draws a sketch on the overlay.

import { css, translucent } from "../colour.js";
import { between, distance } from "../geometry.js";
import { nodeAt } from "../input/picking.js";
import { strokeEdge } from "../paint/edges.js";
import { outline } from "../paint/nodes.js";

function sketched(canvas, { move, sketch, finish }) {
  const show = (drawing) => {
    canvas.editor.sketch = drawing;
    canvas.redraw();
  };
  return {
    move(point) {
      move?.(point);
      show((context, view) => sketch(context, view, point));
    },
    finish(point) {
      show(null);
      finish(point);
    },
    cancel: () => show(null),
  };
}

/** To another node it makes an edge; to empty space, a joined node; out and back, a self-loop. */
export function connectDrag(canvas, commands, press) {
  const { id } = press.node;
  const targetAt = (point) => nodeAt(canvas.model, point, press.touch ? 14 : 7);
  let wentOut = false;
  return sketched(canvas, {
    move: (point) => (wentOut ||= distance(point, press.point) > press.node.radius + 26),
    sketch(context, { theme, directed }, point) {
      const source = canvas.model.byId.get(id);
      const found = targetAt(point);
      if (!source || (found === source && !wentOut)) return;
      const target = found ?? { sx: point.x, sy: point.y, radius: source.radius };
      strokeEdge(context, { source, target, bend: 0 }, theme.accent, 2, directed);
      context.setLineDash(found ? [] : [4, 5]);
      outline(context, target, target.radius + (found ? 3.5 : 0));
      context.stroke();
    },
    finish(point) {
      const target = targetAt(point);
      if (!target) commands.addNode(canvas.framing.camera.toWorld(point), id);
      else if (target.id !== id || wentOut) commands.connect(id, target.id);
    },
  });
}

export function boxDrag(canvas, { point: start, adding }) {
  const within = (value, one, other) =>
    value >= Math.min(one, other) && value <= Math.max(one, other);
  return sketched(canvas, {
    sketch(context, { theme }, { x, y }) {
      context.beginPath();
      context.roundRect(start.x, start.y, x - start.x, y - start.y, 3);
      context.fillStyle = translucent(theme.accent, 0.1);
      context.fill();
      context.strokeStyle = css(theme.accent);
      context.lineWidth = 1;
      context.stroke();
    },
    finish({ x, y }) {
      const inside = canvas.model.nodes.filter(
        ({ sx, sy }) => within(sx, start.x, x) && within(sy, start.y, y),
      );
      const kept = adding ? canvas.selection.nodes : [];
      canvas.select([...new Set([...kept, ...inside.map((node) => node.id)])]);
    },
  });
}

/** Paints every node that the stroke passes over, as one edit. */
export function brushDrag(canvas, commands, press, className) {
  const touched = new Set([press.node.id]);
  let last = press.point;
  return sketched(canvas, {
    move(point) {
      const samples = Math.ceil(distance(last, point) / 6);
      for (let sample = 1; sample <= samples; sample++) {
        const node = nodeAt(canvas.model, between(last, point, sample / samples));
        if (node) touched.add(node.id);
      }
      last = point;
    },
    sketch(context, { theme }) {
      context.strokeStyle = css(theme.accent);
      context.lineWidth = 3;
      for (const node of canvas.model.nodes.filter(({ id }) => touched.has(id))) {
        outline(context, node, node.radius + 3);
        context.stroke();
      }
    },
    finish: () => commands.paint([...touched], className),
  });
}
