// What the pointer and the keys do when nothing is being edited.

import { keyName } from "../dom.js";
import { cheapest } from "../maths.js";
import { selectedEdges } from "../model.js";
import { nodeTowards } from "./picking.js";
import { moveDrag, panDrag } from "./pointer.js";

export const DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
export const ZOOM_STEP = 1.5;
const PAN_PIXELS = 60;

export class Viewer {
  #canvas;

  constructor(canvas) {
    this.#canvas = canvas;
  }

  tap({ node, edge }) {
    this.#canvas.select(node ? [node.id] : [], edge?.row >= 0 ? [edge.id] : []);
  }

  doubleTap({ node, point }) {
    if (node) this.open(node);
    else this.#canvas.zoom(2, point, true);
  }

  drag(press) {
    const canvas = this.#canvas;
    // Among specks, a drag is meant as a pan, unless the speck is already selected.
    const { node } = press;
    const graspable =
      node && !node.look.place && (node.radius >= 3.5 || canvas.selection.nodes.includes(node.id));
    return graspable ? moveDrag(canvas, press, [node]) : panDrag(canvas, press);
  }

  /** Shows a node's inner graph, or else its hidden neighbours. Says whether it has either. */
  open(node) {
    const { opens, served } = this.#canvas.settings;
    const type = node?.holder && opens ? "open" : node?.hidden && served ? "expand" : null;
    if (type) this.#canvas.send({ type, id: node.id });
    return type !== null;
  }

  /** Says whether the key was used. */
  key(event) {
    const canvas = this.#canvas;
    const direction = DIRECTIONS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (!direction || event.altKey) return false;
      canvas.framing.camera.panBy(-direction[0] * PAN_PIXELS, -direction[1] * PAN_PIXELS);
      canvas.redraw();
      return true;
    }
    const action = direction ? () => this.walk(direction) : this.#actions()[keyName(event)];
    action?.();
    return Boolean(action);
  }

  /** Selects the next node in a direction; with `keep`, as well as those already selected. */
  walk(direction, keep = false) {
    const canvas = this.#canvas;
    const { model, framing, selection } = canvas;
    const from = canvas.selectedNodes.at(-1) ?? selectedEdges(model, selection)[0]?.source;
    const { x, y } = framing.camera.pose;
    const next = from
      ? nodeTowards(model, from, direction)
      : cheapest(model.nodes, (node) => Math.hypot(node.x - x, node.y - y));
    if (!next) return;
    const kept = keep ? selection.nodes.filter((id) => id !== next.id) : [];
    canvas.select([...kept, next.id]);
    framing.reveal(next);
  }

  #nextEdge() {
    const canvas = this.#canvas;
    const [current] = selectedEdges(canvas.model, canvas.selection);
    const ends = current ? [current.source, current.target] : [];
    const pivot =
      canvas.selectedNodes.at(-1) ?? ends.find(({ id }) => id === this.pivotId) ?? ends[0];
    const edges = pivot?.edges.filter((edge) => edge.row >= 0) ?? [];
    if (!edges.length) return;
    this.pivotId = pivot.id;
    canvas.select([], [edges[(edges.indexOf(current) + 1) % edges.length].id]);
  }

  #actions() {
    const canvas = this.#canvas;
    const zoomIn = () => canvas.zoom(ZOOM_STEP, null, true);
    return {
      "+": zoomIn,
      "=": zoomIn,
      "-": () => canvas.zoom(1 / ZOOM_STEP, null, true),
      0: () => canvas.fit(),
      f: () => canvas.chrome.toggleFullScreen(),
      "/": () => canvas.chrome.search.focus(),
      s: () => canvas.chrome.downloads.open(),
      x: () => this.#nextEdge(),
      Enter: () => this.open(canvas.selectedNodes.at(-1)),
      Escape: () => canvas.pointer.cancel() || canvas.select([]),
    };
  }
}
