// The drawn graph as objects. `row` is a place in the server's arrays; -1 for a fresh edit.

import { applyEdit } from "./editor/operations.js";

const LONGEST_INSIDE = 4;

export function makeNode(id, x, y, row = -1) {
  return {
    id,
    name: id,
    row,
    x,
    y,
    letters: 0,
    holder: false,
    hidden: 0,
    painted: undefined,
    edges: [],
    hulls: [],
    sx: 0,
    sy: 0,
    radius: 0,
    focused: false,
    lifted: false,
    base: null,
    look: null,
  };
}

export function makeEdge(id, source, target, row = -1) {
  return { id, row, source, target, bend: 0, lifted: false, base: null, look: null };
}

/** The server's graph, with the edits that it has not yet acknowledged. */
export function buildModel(data, edits) {
  const nodeRows = data.ids.map((id, row) => makeNode(id, data.x[row], data.y[row], row));
  data.names?.forEach((name, row) => (nodeRows[row].name = name || data.ids[row]));
  data.hidden?.forEach((count, row) => (nodeRows[row].hidden = count));
  for (const row of data.holders) nodeRows[row].holder = true;
  const edgeRows = data.edgeIds.map((id, row) =>
    makeEdge(id, nodeRows[data.sources[row]], nodeRows[data.targets[row]], row),
  );
  const byId = new Map(nodeRows.map((node) => [node.id, node]));
  const model = { data, nodeRows, edgeRows, byId, nodes: [...nodeRows], edges: [...edgeRows] };
  for (const edit of edits) applyEdit(model, edit);
  connect(model);
  measureNames(model);
  model.hulls = data.hyperedges.map((hyperedge, row) => makeHull(model, hyperedge, row));
  model.byDegree = [...model.nodes].sort((one, other) => other.edges.length - one.edges.length);
  return model;
}

export const otherEnd = (edge, node) => (edge.source === node ? edge.target : edge.source);

export const selectedNodes = (model, selection) =>
  selection.nodes.map((id) => model.byId.get(id)).filter(Boolean);

/** A look's links, with their ends as nodes. */
export const linksOf = ({ nodeRows }, { links }) =>
  links.map((link) => ({
    ...link,
    source: nodeRows[link.source],
    target: nodeRows[link.target],
    bend: 0,
  }));

export function selectedEdges(model, selection) {
  const ids = new Set(selection.edges);
  return ids.size ? model.edges.filter((edge) => ids.has(edge.id)) : [];
}

/** Lists each node's edges, and fans out those that join the same pair. */
function connect({ nodes, edges }) {
  const order = new Map(nodes.map((node, place) => [node, place]));
  const bundles = new Map();
  for (const edge of edges) {
    edge.source.edges.push(edge);
    if (edge.target !== edge.source) edge.target.edges.push(edge);
    const [from, to] = [order.get(edge.source), order.get(edge.target)];
    const pair = Math.min(from, to) * nodes.length + Math.max(from, to);
    if (bundles.has(pair)) bundles.get(pair).push(edge);
    else bundles.set(pair, [edge]);
  }
  for (const bundle of bundles.values()) {
    const squeeze = Math.min(1, 5 / bundle.length);
    bundle.forEach((edge, place) => {
      const side = edge.source === bundle[0].source ? 1 : -1;
      const centre = edge.source === edge.target ? 0 : (bundle.length - 1) / 2;
      edge.bend = (place - centre) * side * squeeze;
    });
  }
}

/** Short names go inside their nodes, at one size, if most of the graph's names are short. */
function measureNames(model) {
  const lengths = Int32Array.from(model.nodes, (node) => node.name.length).sort();
  const usual = lengths[Math.floor(lengths.length * 0.7)] ?? 1;
  model.wordy = 2 * model.nodes.filter(({ name }) => /\D/.test(name)).length > lengths.length;
  model.shortNames = usual <= LONGEST_INSIDE;
  for (const node of model.nodes) {
    const letters = Math.max(usual, node.name.length);
    node.letters = letters <= LONGEST_INSIDE && !node.holder ? letters : Infinity;
  }
}

function makeHull(model, { id, colour, members }, row) {
  const nodes = members.map((member) => model.nodeRows[member]);
  const hull = { id, colour, row, nodes: nodes.filter((node) => model.byId.get(node.id) === node) };
  for (const node of hull.nodes) node.hulls.push(hull);
  return hull;
}
