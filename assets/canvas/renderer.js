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
/** Thousands of animated hairlines cost more than all else, so they follow every third frame. */
const THICKET_MS = 42;

const same = (parts, others) => parts.every((part, place) => part === others[place]);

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
    const unchanged = same(content, this.#content);
    const slid = unchanged && maySlide && pose !== this.#pose;
    if (!slid && !(unchanged && pose === this.#pose)) {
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
  #lastMove = { pose: null, time: 0 };
  #view = null;
  #viewBasis = [];
  #edgeMoment = { step: undefined, blend: undefined, time: 0 };

  /** Says that the still layer's content has changed, apart from the camera. */
  expire() {
    this.#edition++;
  }

  /** Returns whether a layer is only a stand-in, so that another frame is needed. */
  render(frame, now) {
    const { camera, motion, held } = frame;
    if (camera.pose !== this.#lastMove.pose) this.#lastMove = { pose: camera.pose, time: now };
    const { nodes = [], edges = [] } = this.#view?.visible ?? {};
    const maySlide =
      nodes.length + edges.length > MOST_REDRAWN_LIVE && now - this.#lastMove.time < SETTLE_MS;
    const basis = [this.#edition, camera.pose, camera.width, camera.height, devicePixelRatio, held];
    const stands = same(basis, this.#viewBasis);
    project(frame, stands ? this.#view.lifted.nodes : frame.model.nodes);
    const view = () => {
      if (!same(basis, this.#viewBasis)) [this.#view, this.#viewBasis] = [viewOf(frame), basis];
      return this.#view;
    };
    const isThicket = stands && this.#view.lifted.edges.length > MOST_REDRAWN_LIVE;
    if (!isThicket || now - this.#edgeMoment.time > THICKET_MS) {
      this.#edgeMoment = { step: motion?.step, blend: motion?.blend, time: now };
    }
    const slid = this.#contents(frame).map((content, place) =>
      this.#layers[place].show(frame, content, view, maySlide),
    );
    const { step, blend } = this.#edgeMoment;
    return slid.includes(true) || step !== motion?.step || blend !== motion?.blend;
  }

  #contents({ camera, motion, marks, held, sketch }) {
    const shared = [this.#edition, camera.width, camera.height, devicePixelRatio];
    const posed = [motion?.step, motion?.blend];
    const marked = [marks.selection, marks.hovered, marks.wanted];
    // A sketch changes with the pointer, and so never equals the one before.
    return [
      [...shared, ...posed.map((part) => motion?.movesHulls && part)],
      [...shared, this.#edgeMoment.step, this.#edgeMoment.blend, held],
      [...shared, ...posed, held, ...marked, motion?.progress, motion?.clock, sketch && {}],
    ];
  }
}
