// Two layers. The base holds what is still, and is slid as a bitmap while a large graph is panned.
// The overlay holds what is `lifted` (animated or dragged), the marks and the text.

import { element } from "./dom.js";
import { paintEdges, paintLinks } from "./paint/edges.js";
import { paintHulls } from "./paint/hulls.js";
import {
  Room,
  paintChosenName,
  paintEdgeLabels,
  paintHullNames,
  paintNames,
} from "./paint/labels.js";
import { paintEdgeMarks, paintLitArcs, paintNodeMarks } from "./paint/marks.js";
import { paintMolecule } from "./paint/molecule.js";
import { paintArcTags, paintMotion, paintPins } from "./paint/motion.js";
import { paintNodes } from "./paint/nodes.js";

const MOST_REDRAWN_LIVE = 1500;
const MOST_ON_TOP = 400;
const MOST_NUMBERED = 90;
const SETTLE_MS = 130;
const MARGIN = 60;

export class Renderer {
  base = element("canvas", { className: "layer" });
  overlay = element("canvas", { className: "layer" });
  /** Whether the base layer's content has changed, apart from the camera. */
  stale = true;
  #painted = { pose: null, count: 0 };
  #lastMove = { pose: null, time: 0 };

  /** Returns whether the base is only a stand-in, so that another frame is needed. */
  render(frame, now) {
    const { camera } = frame;
    this.#resize(camera);
    project(frame);
    const visible = visibleParts(frame);
    const view = describeView(frame, visible);
    this.stale ||= Boolean(frame.motion?.movesHulls);
    if (camera.pose !== this.#lastMove.pose) this.#lastMove = { pose: camera.pose, time: now };
    const moved = camera.pose !== this.#painted.pose;
    const heavy = Math.max(this.#painted.count, visible.edges.length) > MOST_REDRAWN_LIVE;
    const slide = moved && heavy && !this.stale && now - this.#lastMove.time < SETTLE_MS;
    if (slide) this.#slideBase(camera);
    else if (moved || this.stale) this.#paintBase(frame, visible, view);
    paintOverlay(cleared(this.overlay), frame, visible, view);
    return slide;
  }

  #resize({ width, height }) {
    const size = [width, height].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (this.base.width === size[0] && this.base.height === size[1]) return;
    for (const layer of [this.base, this.overlay]) [layer.width, layer.height] = size;
    this.stale = true;
  }

  #slideBase({ pose }) {
    const old = this.#painted.pose;
    const [across, down] = [(old.x - pose.x) * pose.scale, (pose.y - old.y) * pose.scale];
    this.base.style.transform = `translate(${across}px, ${down}px) scale(${pose.scale / old.scale})`;
  }

  #paintBase({ model, camera }, visible, view) {
    const context = cleared(this.base);
    const nodes = view.nodesOnTop ? [] : visible.nodes.filter((node) => !node.lifted);
    const edges = visible.edges.filter((edge) => !edge.lifted);
    paintHulls(context, model.hulls);
    if (!view.molecular) {
      paintEdges(context, edges, view);
      paintNodes(context, nodes, view);
    }
    this.base.style.transform = "";
    this.#painted = { pose: camera.pose, count: nodes.length + edges.length };
    this.stale = false;
  }
}

function cleared(layer) {
  const context = layer.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineCap = context.lineJoin = "round";
  return context;
}

function project({ model, camera, radii }) {
  for (const node of model.nodes) {
    const { x, y } = node.look.place ?? node;
    node.sx = camera.screenX(x);
    node.sy = camera.screenY(y);
    node.radius = (node.focused ? radii.focused : radii.plain) * node.look.size;
  }
}

function visibleParts({ model, camera: { width, height } }) {
  const outside = ({ sx, sy }) =>
    (sx < -MARGIN) |
    ((sx > width + MARGIN) << 1) |
    ((sy < -MARGIN) << 2) |
    ((sy > height + MARGIN) << 3);
  return {
    nodes: model.nodes.filter((node) => !outside(node)),
    edges: model.edges.filter((edge) => !(outside(edge.source) & outside(edge.target))),
  };
}

function describeView({ model, theme, gap, camera, motion, look }, visible) {
  const { directed, molecular, types } = model.data;
  return {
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

function paintOverlay(context, frame, visible, view) {
  const { marks, motion, links } = frame;
  const lifted = (items) => items.filter((item) => item.lifted);
  if (view.molecular) paintMolecule(context, visible.nodes, visible.edges, view);
  else paintEdges(context, lifted(visible.edges), view);
  paintLinks(context, links, view);
  const lit = paintEdgeMarks(context, marks, view);
  if (motion) paintMotion(context, motion, view);
  paintLitArcs(context, marks.linked.arcs, view);
  if (!view.molecular) {
    const raised = new Set([...lifted(visible.nodes), ...lit, ...marks.nodes]);
    paintNodes(context, view.nodesOnTop ? visible.nodes : [...raised], view);
  }
  paintNodeMarks(context, marks, view);
  paintText(context, frame, visible, view);
  frame.sketch?.(context, view);
}

function paintText(context, { model, camera, marks, motion, links, panels }, visible, view) {
  const room = new Room(camera.width, camera.height);
  const bright = visible.nodes.filter((node) => node.look.opacity >= 0.5);
  panels.forEach((panel) => room.take(panel));
  for (const { sx, sy, radius } of bright) {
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
  const wordy = /\D/.test(model.nodes[0]?.name);
  if (!wordy && bright.length > MOST_NUMBERED) return;
  const named = new Set(bright.filter((node) => node.radius >= 2.5 && node !== chosen));
  if (named.size)
    paintNames(
      context,
      model.byDegree.filter((node) => named.has(node)),
      room,
      view,
    );
}
