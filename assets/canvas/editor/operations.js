// Edits as the browser applies them while it waits for the server, whose answer is final.

import { makeEdge, makeNode } from "../model.js";

const OPERATIONS = {
  "add-node"(model, { id, point }) {
    if (model.byId.has(id)) return;
    const node = makeNode(id, ...point);
    model.nodes.push(node);
    model.byId.set(id, node);
  },
  "add-edge"(model, { source, target }) {
    const ends = [source, target].map((id) => model.byId.get(id));
    if (ends.every(Boolean)) model.edges.push(makeEdge(null, ...ends));
  },
  move(model, { ids, points }) {
    ids.forEach((id, place) => {
      const node = model.byId.get(id);
      if (node) [node.x, node.y] = points[place];
    });
  },
  rename(model, { id, name }) {
    const node = model.byId.get(id);
    if (!node || model.byId.has(name)) return;
    model.byId.delete(id);
    model.byId.set(
      name,
      Object.assign(node, { id: name, name: node.name === id ? name : node.name }),
    );
  },
  "delete-nodes"(model, { ids }) {
    for (const id of ids) model.byId.delete(id);
    const stays = (node) => model.byId.get(node.id) === node;
    model.nodes = model.nodes.filter(stays);
    model.edges = model.edges.filter(({ source, target }) => stays(source) && stays(target));
  },
  "delete-edges"(model, { ids }) {
    const gone = new Set(ids);
    model.edges = model.edges.filter((edge) => !gone.has(edge.id));
  },
  paint(model, { ids, name }) {
    for (const id of ids) Object.assign(model.byId.get(id) ?? {}, { painted: name });
  },
};

export const isEdit = (event) => event.type in OPERATIONS;

export const applyEdit = (model, edit) => OPERATIONS[edit.type](model, edit);
