// Decides when the view moves, and how large nodes are drawn in it.

import { Camera } from "./camera.js";
import { bounds, clamp, typicalGap } from "./maths.js";
import { MOST_UNFOLDED, unfold } from "./unfold.js";

/** Views by graph name. A module outlives a change of page, so they do too. */
const remembered = new Map();
const MOST_REMEMBERED = 8;
const SMALL_GRAPH = 150;
const LARGEST_RADIUS = 17;
const OUTLINE_MARGIN = 20;
const WIDE_LOOP_MARGIN = 30;

/** How many pixels to leave for what reaches beyond the nodes: loops and hulls. */
export function overhang({ edges, hulls }, animation) {
  const isLoop = ({ source, target }) => source === target;
  if (animation?.steps.some(({ pulses, flow }) => pulses.some(isLoop) || flow.some(isLoop))) {
    return WIDE_LOOP_MARGIN;
  }
  return hulls.length || edges.some(isLoop) ? OUTLINE_MARGIN : 0;
}

export class Framing {
  camera = new Camera();
  /** The usual distance between neighbouring nodes, in the graph's units. */
  gap = 1;
  /** Where the nodes of an unfolded focus are shown, by id. Never reported. */
  nudges = new Map();
  /** How much the presentation mode enlarges the type, and with it the largest nodes. */
  typeScale = 1;
  #focusGap = 1;
  #focusKey = "";
  #places = null;
  #model = null;
  #waypoints = [];
  #margins;

  constructor(margins) {
    this.#margins = margins;
  }

  /** Takes a new or restyled model. After the user's own edit, the view holds still. */
  adopt(model, waypoints, { rebuilt, edited }) {
    const first = this.#model === null;
    if (first) this.#recall(model.data.name);
    [this.#model, this.#waypoints] = [model, waypoints];
    if (edited) this.camera.automatic = false;
    const fresh = rebuilt && !edited && !this.#sameDrawing(model);
    if (rebuilt) this.#places = new Map(model.nodes.map(({ id, x, y }) => [id, { x, y }]));
    if (fresh) this.gap = typicalGap(model.nodes);
    const focusKey = JSON.stringify(this.#focus().map((node) => node.id));
    const refocused = focusKey !== this.#focusKey;
    this.#focusKey = focusKey;
    if (fresh || refocused) this.#unfoldFocus();
    for (const [id, place] of this.nudges) Object.assign(model.byId.get(id) ?? {}, place);
    const reframe = refocused && !edited && (this.camera.automatic || this.#focus().length > 0);
    const outgrown = () =>
      first ||
      ![...(rebuilt ? model.nodes : []), ...waypoints].every((point) => this.#inView(point));
    if (fresh || reframe || (this.camera.automatic && outgrown())) this.fit(!fresh && !first);
  }

  fit(glide, everything = false) {
    const focus = everything ? [] : this.#focus();
    this.camera.moveTo(this.#poseFor(focus.length ? focus : this.#model.nodes), glide);
    this.camera.automatic = !everything || !this.#focus().length;
  }

  /** Frames the focus, or if that is already framed, the whole graph. */
  toggleFit() {
    this.fit(true, this.camera.automatic);
  }

  zoomBy(factor, anchor, glide) {
    const { width, height } = this.camera;
    const whole = this.#poseFor(this.#model.nodes).scale;
    const limits = [whole / 5, Math.max(whole * 8, 900 / this.gap)];
    this.camera.zoomBy(factor, anchor ?? { x: width / 2, y: height / 2 }, limits, glide);
  }

  /** Brings a node into view; with `closer`, also near enough to read. */
  reveal(node, closer = false) {
    const { camera } = this;
    const tooSmall = closer && this.radii().plain < 5 && !node.focused;
    if (this.#inView(node) && !tooSmall) return;
    camera.automatic = false;
    camera.moveTo(
      { x: node.x, y: node.y, scale: tooSmall ? 22 / this.gap : camera.pose.scale },
      true,
    );
  }

  /** Steps back to the whole drawing if one of this node's neighbours lies out of view. */
  revealAround(node) {
    const ends = node?.edges.flatMap(({ source, target }) => [source, target]) ?? [];
    if (!ends.every((end) => this.#inView(end))) this.fit(true, true);
  }

  radii() {
    const { scale } = this.camera.pose;
    const count = this.#model.nodes.length;
    const smallest = clamp(70 / Math.sqrt(count + 1), count > 6000 ? 1.1 : 2.1, 5);
    // Long names go beside their nodes, and need the room.
    const share = this.#model.shortNames ? 0.35 : 0.27;
    const largest = LARGEST_RADIUS * this.typeScale;
    const plain = clamp(share * this.gap * scale, smallest, largest);
    if (count <= SMALL_GRAPH || !this.nudges.size) return { plain, focused: plain };
    const focused = clamp(0.85 * share * this.#focusGap * scale, plain, largest - 2);
    return { plain: Math.min(plain, Math.max(smallest, focused * 0.45)), focused };
  }

  /** The user has placed these nodes, so they stay where they were put. */
  pin(ids) {
    for (const id of ids) this.nudges.delete(id);
  }

  /** Puts nudged nodes back, before their stored positions are read. */
  release() {
    for (const id of this.nudges.keys()) {
      Object.assign(this.#model.byId.get(id) ?? {}, this.#places.get(id));
    }
  }

  remember() {
    if (!this.#model) return;
    const { name } = this.#model.data;
    const { destination, automatic } = this.camera;
    remembered.delete(name);
    remembered.set(name, {
      pose: destination,
      automatic,
      gap: this.gap,
      nudges: this.nudges,
      places: this.#places,
      focusKey: this.#focusKey,
      focusGap: this.#focusGap,
    });
    if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value);
  }

  #recall(name) {
    const view = remembered.get(name);
    if (!view) return;
    [this.camera.pose, this.camera.automatic] = [view.pose, view.automatic];
    [this.gap, this.nudges, this.#places] = [view.gap, new Map(view.nudges), view.places];
    [this.#focusKey, this.#focusGap] = [view.focusKey, view.focusGap];
  }

  #inView(node) {
    const { camera } = this;
    const [x, y] = [camera.screenX(node.x), camera.screenY(node.y)];
    return x > 24 && x < camera.width - 24 && y > 24 && y < camera.height - 24;
  }

  #focus() {
    return this.#model.nodes.filter((node) => node.focused);
  }

  #poseFor(nodes) {
    const widestGap = this.#model.data.molecular ? 74 : nodes.length > 1 ? 150 : 100;
    return this.camera.poseFor(
      nodes.concat(this.#waypoints),
      this.#margins(),
      widestGap / (this.nudges.size ? this.#focusGap : this.gap),
    );
  }

  /** Whether most nodes are where they were, as after an edit and unlike after a new layout. */
  #sameDrawing({ nodes }) {
    if (!this.#places) return false;
    const stayed = nodes.filter(({ id, x, y }) => {
      const old = this.#places.get(id);
      return old && Math.hypot(old.x - x, old.y - y) < this.gap * 1e-3;
    });
    return stayed.length * 2 >= Math.max(nodes.length, this.#places.size);
  }

  #unfoldFocus() {
    this.nudges = new Map();
    const focus = this.#focus();
    const large = this.#model.nodes.length > SMALL_GRAPH && !this.#model.data.molecular;
    if (!large || !focus.length || focus.length > MOST_UNFOLDED) return;
    // It stays where it was in the graph, and covers about as much of it.
    const { scale } = this.camera.poseFor(focus, this.#margins(), 40 / this.gap);
    const { left, right, low, high } = bounds(focus);
    const places = unfold(focus, this.camera.roomInside(this.#margins())).map(({ x, y }) => ({
      x: (left + right) / 2 + x / scale,
      y: (low + high) / 2 + y / scale,
    }));
    this.#focusGap = focus.length > 1 ? typicalGap(places) : this.gap * 4;
    this.nudges = new Map(focus.map((node, place) => [node.id, places[place]]));
  }
}
