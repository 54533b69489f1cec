// Where the user has put nodes, as positions by id, apart from where the server has them.

export const moveEvent = (places) => ({
  type: "move",
  ids: [...places.keys()],
  points: [...places.values()],
});

export class Moves {
  /** Of the nodes being dragged. */
  held = new Map();
  /** Of finished drags that the page does not store. */
  unreported = new Map();

  placeHeld(model) {
    for (const [id, [x, y]] of this.held) {
      const node = model.byId.get(id);
      if (!node) continue;
      Object.assign(node, { x, y, lifted: true });
      for (const edge of node.edges) edge.lifted = true;
    }
  }
}
