// Three layers, each repainted only when its content changes: what is still, the edges that are
// `lifted` (animated or dragged), and an overlay with the rest. While a large graph is panned or
// zoomed, they are slid as bitmaps.

import { element } from "./dom.js";
import {
  paintLiftedEdges,
  paintOverlay,
  paintStill,
  prepare,
  project,
  viewOf,
} from "./paint/scene.js";

const MOST_REDRAWN_LIVE = 1500;
const SETTLE_MS = 130;

class Layer {
  element = element("canvas", { className: "layer" });
  #painter;
  #pose = null;
  #content = [];

  constructor(painter) {
    this.#painter = painter;
  }

  /** `content` lists all that the picture depends on. Says whether it was only slid. */
  show(frame, content, view, maySlide) {
    const { pose } = frame.camera;
    const same = content.every((part, place) => part === this.#content[place]);
    const slid = same && maySlide && pose !== this.#pose;
    if (!slid && !(same && pose === this.#pose)) {
      this.#painter(this.#cleared(frame.camera), frame, view());
      [this.#pose, this.#content] = [pose, content];
    }
    this.element.style.transform = slid ? slide(this.#pose, pose) : "";
    return slid;
  }

  #cleared({ width, height }) {
    const layer = this.element;
    const size = [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (layer.width !== size[0] || layer.height !== size[1]) [layer.width, layer.height] = size;
    const context = layer.getContext("2d");
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    return prepare(context);
  }
}

function slide(from, to) {
  const [across, down] = [(from.x - to.x) * to.scale, (to.y - from.y) * to.scale];
  return `translate(${across}px, ${down}px) scale(${to.scale / from.scale})`;
}

export class Renderer {
  #layers = [paintStill, paintLiftedEdges, paintOverlay].map((painter) => new Layer(painter));
  elements = this.#layers.map((layer) => layer.element);
  #edition = 0;
  #inSight = 0;
  #lastMove = { pose: null, time: 0 };

  /** Says that the still layer's content has changed, apart from the camera. */
  expire() {
    this.#edition++;
  }

  /** Returns whether a layer is only a stand-in, so that another frame is needed. */
  render(frame, now) {
    const { camera } = frame;
    project(frame);
    if (camera.pose !== this.#lastMove.pose) this.#lastMove = { pose: camera.pose, time: now };
    const maySlide = this.#inSight > MOST_REDRAWN_LIVE && now - this.#lastMove.time < SETTLE_MS;
    let found = null;
    const view = () => (found ??= viewOf(frame));
    const slid = this.#contents(frame).map((content, place) =>
      this.#layers[place].show(frame, content, view, maySlide),
    );
    if (found) this.#inSight = found.visible.nodes.length + found.visible.edges.length;
    return slid.includes(true);
  }

  #contents({ camera, motion, marks, held, sketch }) {
    const shared = [this.#edition, camera.width, camera.height, devicePixelRatio];
    const posed = [motion?.step, motion?.blend];
    const marked = [marks.selection, marks.hovered, marks.wanted];
    // A sketch changes with the pointer, and so never equals the one before.
    return [
      [...shared, ...posed.map((part) => motion?.movesHulls && part)],
      [...shared, ...posed, held],
      [...shared, ...posed, held, ...marked, motion?.progress, motion?.clock, sketch && {}],
    ];
  }
}
