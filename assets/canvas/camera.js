// Maps the graph's plane (y upwards) to CSS pixels.

import { reducedMotion } from "./dom.js";
import { bounds, clamp, ease, lerp } from "./maths.js";

const GLIDE_MS = 420;

export class Camera {
  pose = { x: 0, y: 0, scale: 90 };
  width = 1;
  height = 1;
  /** Until the user moves it, the view refits whenever the room changes. */
  automatic = true;
  #glide = null;

  get destination() {
    return this.#glide?.to ?? this.pose;
  }

  get gliding() {
    return this.#glide !== null;
  }

  screenX(x) {
    return (x - this.pose.x) * this.pose.scale + this.width / 2;
  }

  screenY(y) {
    return (this.pose.y - y) * this.pose.scale + this.height / 2;
  }

  toWorld({ x, y }) {
    const { pose } = this;
    return [
      pose.x + (x - this.width / 2) / pose.scale,
      pose.y - (y - this.height / 2) / pose.scale,
    ];
  }

  roomInside({ left, right, top, bottom }) {
    return {
      width: Math.max(60, this.width - left - right),
      height: Math.max(60, this.height - top - bottom),
    };
  }

  /** The pose that shows all the points inside the margins. */
  poseFor(points, margins, largestScale) {
    const { left, right, low, high } = bounds(points.length ? points : [{ x: 0, y: 0 }]);
    const { width, height } = this.roomInside(margins);
    const scale = Math.min(width / (right - left), height / (high - low), largestScale);
    return {
      x: (left + right) / 2 - (margins.left - margins.right) / 2 / scale,
      y: (low + high) / 2 + (margins.top - margins.bottom) / 2 / scale,
      scale,
    };
  }

  moveTo(pose, glide = false) {
    const smooth = glide && !reducedMotion();
    this.#glide = smooth ? { from: this.pose, to: pose, start: performance.now() } : null;
    if (!smooth) this.pose = pose;
  }

  panBy(across, down) {
    const { x, y, scale } = this.pose;
    this.automatic = false;
    this.moveTo({ x: x - across / scale, y: y + down / scale, scale });
  }

  zoomBy(factor, anchor, [smallest, largest], glide = false) {
    const from = glide ? this.destination : this.pose;
    const scale = clamp(from.scale * factor, Math.min(smallest, from.scale), largest);
    const shift = 1 / from.scale - 1 / scale;
    const x = from.x + (anchor.x - this.width / 2) * shift;
    const y = from.y - (anchor.y - this.height / 2) * shift;
    this.automatic = false;
    this.moveTo({ x, y, scale }, glide);
  }

  advance(now) {
    if (!this.#glide) return;
    const { from, to, start } = this.#glide;
    const share = ease((now - start) / GLIDE_MS);
    // Mixing the visible span, and not the scale, keeps every point on a straight course.
    const scale = 1 / lerp(1 / from.scale, 1 / to.scale, share);
    this.pose = { x: lerp(from.x, to.x, share), y: lerp(from.y, to.y, share), scale };
    if (share === 1) this.moveTo(to);
  }
}
