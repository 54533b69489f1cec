// Turns mouse, pen and touch into taps, drags, pinches and hovering.
// A tool decides what they mean: tap(press), doubleTap(press), and drag(press), which returns
// {move(point), finish(point), cancel()}.

import { between, distance } from "../geometry.js";
import { pick } from "./picking.js";

const DOUBLE_TAP_MS = 400;

export class Pointer {
  #canvas;
  #points = new Map();
  #press = null;
  #drag = null;
  #lastTap = null;

  constructor(canvas, surface) {
    this.#canvas = canvas;
    const listen = (type, handle) =>
      surface.addEventListener(
        type,
        (event) => {
          const { left, top } = surface.getBoundingClientRect();
          if (canvas.model) handle(event, { x: event.clientX - left, y: event.clientY - top });
        },
        { passive: false },
      );
    listen("pointerdown", (event, point) => {
      if (event.button > 1) return;
      surface.setPointerCapture(event.pointerId);
      surface.focus({ preventScroll: true });
      this.#down(event, point);
    });
    // The focus is set above. Left to the browser, it would be taken from a field that a tap opens.
    listen("mousedown", (event) => event.preventDefault());
    listen("pointermove", (event, point) => this.#move(event, point));
    listen("pointerup", (event, point) => this.#up(event, point));
    listen("pointercancel", (event) => this.#points.delete(event.pointerId) && this.cancel());
    listen("pointerleave", (event) => event.pointerType !== "touch" && canvas.hover(null));
    listen("wheel", (event, point) => this.#wheel(event, point));
  }

  /** Abandons a drag, and says whether there was one. */
  cancel() {
    const drag = this.#drag;
    this.#press = this.#drag = null;
    drag?.cancel?.();
    return drag !== null;
  }

  #down(event, point) {
    this.#points.set(event.pointerId, point);
    if (this.#points.size > 1) return this.cancel();
    const touch = event.pointerType === "touch";
    const hit = pick(this.#canvas.model, point, touch ? 12 : 4);
    const adding = event.shiftKey || event.ctrlKey || event.metaKey;
    this.#press = { point, touch, adding, middle: event.button === 1, ...hit };
  }

  #move(event, point) {
    const canvas = this.#canvas;
    if (!this.#points.has(event.pointerId)) return canvas.hover(pick(canvas.model, point), point);
    const before = [...this.#points.values()];
    this.#points.set(event.pointerId, point);
    if (before.length === 2) return this.#pinch(before, [...this.#points.values()]);
    const press = this.#press;
    if (press && !this.#drag && distance(press.point, point) > (press.touch ? 9 : 4)) {
      canvas.hover(null);
      this.#drag = press.middle ? panDrag(canvas, press) : canvas.tool.drag(press);
    }
    this.#drag?.move(point);
  }

  #up(event, point) {
    this.#points.delete(event.pointerId);
    const [press, drag] = [this.#press, this.#drag];
    this.#press = this.#drag = null;
    if (drag) return drag.finish?.(point);
    if (!press || press.middle) return;
    const last = this.#lastTap;
    const twice =
      last && event.timeStamp - last.time < DOUBLE_TAP_MS && distance(last.point, point) < 12;
    this.#lastTap = twice ? null : { point, time: event.timeStamp };
    if (twice) this.#canvas.tool.doubleTap(press);
    else this.#canvas.tool.tap(press);
    if (press.touch) this.#canvas.hover(press.node || press.edge ? press : null, point);
  }

  #pinch(before, after) {
    const [from, to] = [before, after].map(([one, other]) => between(one, other, 0.5));
    this.#canvas.framing.camera.panBy(to.x - from.x, to.y - from.y);
    this.#canvas.zoom(distance(...after) / (distance(...before) || 1), to);
  }

  #wheel(event, point) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    // A pinch on a trackpad arrives as a small wheel movement with Ctrl held.
    const rate = event.ctrlKey && Math.abs(pixels) < 50 ? 0.012 : 0.0018;
    this.#canvas.zoom(Math.exp(-pixels * rate), point);
  }
}

export function panDrag(canvas, press) {
  let last = press.point;
  return {
    move(point) {
      canvas.framing.camera.panBy(point.x - last.x, point.y - last.y);
      last = point;
      canvas.redraw();
    },
  };
}

export function moveDrag(canvas, press, nodes) {
  const { camera } = canvas.framing;
  const [startX, startY] = camera.toWorld(press.point);
  const starts = nodes.map(({ id, x, y }) => ({ id, x, y }));
  const placesAt = (point) => {
    const [nowX, nowY] = camera.toWorld(point);
    return new Map(starts.map(({ id, x, y }) => [id, [x + nowX - startX, y + nowY - startY]]));
  };
  return {
    move: (point) => canvas.hold(placesAt(point)),
    finish: (point) => canvas.drop(placesAt(point)),
    cancel: () => canvas.drop(new Map()),
  };
}
