// Paints one frame on any context, in the order in which its parts lie on top of each other.

import { paintEdges, paintLinks } from "./edges.js";
import { forgetFont } from "./font.js";
import { paintHulls } from "./hulls.js";
import { Room, paintChosenName, paintEdgeLabels, paintHullNames, paintNames } from "./labels.js";
import { paintEdgeMarks, paintLitArcs, paintNodeMarks } from "./marks.js";
import { paintMolecule } from "./molecule.js";
import { paintArcTags, paintMotion, paintPins } from "./motion.js";
import { paintNodes } from "./nodes.js";
import { paintStubs } from "./stubs.js";

const MOST_ON_TOP = 400;
const MOST_NUMBERED = 90;
const MARGIN = 60;
/** A node with a smaller radius has no name beside it, and text may cover it. */
const SPECK = 2.5;

export function prepare(context) {
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineCap = context.lineJoin = "round";
  return context;
}

export function paintScene(context, frame) {
  project(frame);
  const view = viewOf(frame);
  for (const paint of [paintStill, paintLiftedEdges, paintOverlay]) paint(context, frame, view);
}

export function project({ model, camera, radii }, nodes = model.nodes) {
  for (const node of nodes) {
    const { x, y } = node.look.place ?? node;
    node.sx = camera.screenX(x);
    node.sy = camera.screenY(y);
    node.radius = (node.focused ? radii.focused : radii.plain) * node.look.size;
  }
}

function visibleParts({ model, motion, camera: { width, height } }) {
  const outside = ({ sx, sy }) =>
    (sx < -MARGIN) |
    ((sx > width + MARGIN) << 1) |
    ((sy < -MARGIN) << 2) |
    ((sy > height + MARGIN) << 3);
  // What travels can come into sight while the camera stands still.
  const mayEnter = (item) => item.lifted && motion?.travels;
  const nodes = model.nodes.filter((node) => mayEnter(node) || !outside(node));
  const edges = model.edges.filter(
    (edge) => mayEnter(edge) || !(outside(edge.source) & outside(edge.target)),
  );
  return { nodes, edges };
}

/** What is in sight once the nodes are projected, and what every painter needs to know. */
export function viewOf(frame) {
  const { model, theme, gap, camera, motion, look } = frame;
  const visible = visibleParts(frame);
  const { directed, molecular, types } = model.data;
  return {
    visible,
    lifted: { nodes: lifted(visible.nodes), edges: lifted(visible.edges) },
    theme,
    directed,
    molecular,
    types,
    pixelRatio: devicePixelRatio,
    gap: gap * camera.pose.scale,
    // Where they are few, all nodes are on the overlay, so that no lit edge runs across one.
    nodesOnTop: model.nodes.length <= MOST_ON_TOP,
    crowd: visible.edges.length,
    plainEdges: !molecular && !motion && !look.edges.colour && !look.edges.width && !look.focus,
  };
}

const lifted = (items) => items.filter((item) => item.lifted);
const grounded = (items) => items.filter((item) => !item.lifted);

/** All that is neither animated nor dragged. */
export function paintStill(context, { model }, view) {
  forgetFont(context);
  paintHulls(context, model.hulls);
  if (view.molecular) return;
  paintEdges(context, grounded(view.visible.edges), view);
  paintStubs(context, grounded(view.visible.nodes), view);
  if (!view.nodesOnTop) paintNodes(context, grounded(view.visible.nodes), view);
}

export function paintLiftedEdges(context, _, view) {
  forgetFont(context);
  if (view.molecular) return;
  paintEdges(context, view.lifted.edges, view);
  paintStubs(context, view.lifted.nodes, view);
}

export function paintOverlay(context, frame, view) {
  forgetFont(context);
  const { marks, motion, links } = frame;
  const { visible } = view;
  if (view.molecular) paintMolecule(context, visible.nodes, visible.edges, view);
  paintLinks(context, links, view);
  const lit = paintEdgeMarks(context, marks, view);
  if (motion) paintMotion(context, motion, view);
  paintLitArcs(context, marks.linked.arcs, view);
  if (!view.molecular) {
    const raised = view.lifted.nodes.concat(grounded([...new Set([...lit, ...marks.nodes])]));
    paintNodes(context, view.nodesOnTop ? visible.nodes : raised, view);
  }
  paintNodeMarks(context, marks, view);
  paintText(context, frame, view);
  frame.sketch?.(context, view);
}

function paintText(context, { model, camera, marks, motion, links, panels }, view) {
  const { visible } = view;
  const room = new Room(camera.width, camera.height);
  const bright = visible.nodes.filter((node) => node.look.opacity >= 0.5);
  panels.forEach((panel) => room.take(panel));
  for (const { sx, sy, radius } of bright) {
    if (radius < SPECK) continue;
    const half = radius * 0.85;
    room.take({ x: sx - half, y: sy - half, width: 2 * half, height: 2 * half });
  }
  if (motion) paintPins(context, motion, room, view);
  const chosen = marks.nodes.length === 1 && !view.molecular ? marks.nodes[0] : null;
  if (chosen) paintChosenName(context, chosen, room, view);
  if (motion) paintArcTags(context, motion, room, view);
  const labelled = [
    ...links.map((link) => [link, link.label]),
    ...visible.edges
      .filter(({ look }) => look.label && look.opacity >= 0.3)
      .sort((one, other) => other.look.width - one.look.width)
      .map((edge) => [edge, edge.look.label]),
  ];
  paintEdgeLabels(
    context,
    labelled.filter(([, text]) => text),
    room,
    view,
  );
  if (model.hulls.length <= 200) paintHullNames(context, model.hulls, room, view);
  if (view.molecular) return;
  // A crowd of bare numbers says nothing, so they wait until few are in view.
  if (!model.wordy && bright.length > MOST_NUMBERED) return;
  const named = new Set(bright.filter((node) => node.radius >= SPECK && node !== chosen));
  if (named.size)
    paintNames(
      context,
      model.byDegree.filter((node) => named.has(node)),
      room,
      view,
    );
}
