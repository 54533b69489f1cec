// What the editor can do, whether a pointer, a key or a button asks for it.

import { TURN, cheapest } from "../maths.js";
import { selectedEdges } from "../model.js";

const NEW_NODE_PIXELS = 72;

export class Commands {
  #canvas;

  constructor(canvas) {
    this.#canvas = canvas;
  }

  /** Adds a node at a point of the graph's plane, joined to the node `fromId` if given. */
  addNode(point, fromId) {
    const id = freeId(this.#canvas.model);
    const edge = fromId === undefined ? [] : [{ type: "add-edge", source: fromId, target: id }];
    this.#canvas.select([id], [], [{ type: "add-node", id, point }, ...edge]);
  }

  /** Adds a node in the freest place near the selection, or near the middle of the view. */
  addNodeNearby(joined) {
    const { model, framing, selectedNodes } = this.#canvas;
    const anchor = selectedNodes.at(-1);
    const { x, y, scale } = framing.camera.pose;
    const { x: centreX, y: centreY } = anchor ?? { x, y };
    const reach = NEW_NODE_PIXELS / scale;
    const places = [0, 1, 2, 3].flatMap((ring) =>
      Array.from({ length: 12 }, (_, hour) => [
        centreX + ring * reach * Math.cos((hour * TURN) / 12),
        centreY + ring * reach * Math.sin((hour * TURN) / 12),
      ]),
    );
    const clearance = ([placeX, placeY]) =>
      model.nodes.reduce(
        (least, node) => Math.min(least, Math.hypot(node.x - placeX, node.y - placeY)),
        reach,
      );
    const place = cheapest(places, (one) => -Math.round((10 * clearance(one)) / reach));
    this.addNode(place, joined ? anchor?.id : undefined);
    framing.reveal({ x: place[0], y: place[1] });
  }

  connect(source, target) {
    this.#canvas.send({ type: "add-edge", source, target });
  }

  /** Joins the selected nodes in the order in which they were chosen. One alone gets a loop. */
  connectSelection() {
    const ids = this.#canvas.selectedNodes.map((node) => node.id);
    if (ids.length === 1) return this.connect(ids[0], ids[0]);
    const edges = ids
      .slice(1)
      .map((target, place) => ({ type: "add-edge", source: ids[place], target }));
    if (edges.length) this.#canvas.send(...edges);
  }

  nudge([right, down], pixels) {
    const { selectedNodes, framing } = this.#canvas;
    const length = pixels / framing.camera.pose.scale;
    const places = selectedNodes.map(({ id, x, y }) => [
      id,
      [x + right * length, y - down * length],
    ]);
    if (places.length) this.#canvas.drop(new Map(places));
  }

  rename(id, name) {
    const canvas = this.#canvas;
    if (!name || name === id) return;
    if (canvas.model.byId.has(name)) canvas.chrome.notify(`There is already a node '${name}'.`);
    else canvas.select([name], [], [{ type: "rename", id, name }]);
  }

  /** Gives the nodes a class; null takes theirs away. */
  paint(ids, name) {
    if (ids.length) this.#canvas.send({ type: "paint", ids, name });
  }

  deleteSelection() {
    const canvas = this.#canvas;
    const edits = [
      {
        type: "delete-edges",
        ids: selectedEdges(canvas.model, canvas.selection).map(({ id }) => id),
      },
      { type: "delete-nodes", ids: canvas.selectedNodes.map(({ id }) => id) },
    ];
    canvas.select(
      [],
      [],
      edits.filter(({ ids }) => ids.length),
    );
  }

  selectAll() {
    this.#canvas.select(this.#canvas.model.nodes.map((node) => node.id));
  }

  undo() {
    this.#canvas.send({ type: "undo" });
  }

  redo() {
    this.#canvas.send({ type: "redo" });
  }
}

/** One more than the highest id that is a number, also among nodes that are not drawn. */
function freeId({ nodes, data }) {
  const numbers = nodes.filter(({ id }) => /^\d{1,15}$/.test(id)).map(({ id }) => Number(id));
  return String(numbers.reduce((one, other) => Math.max(one, other), data.highestId ?? -1) + 1);
}
