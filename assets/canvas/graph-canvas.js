// One canvas: it holds the state, takes the server's updates, and schedules frames.

import { box, element } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { isEdit } from "./editor/operations.js";
import { Framing, overhang } from "./framing.js";
import { Pointer } from "./input/pointer.js";
import { Viewer } from "./input/viewer.js";
import { Linking, broadcastHover } from "./linking.js";
import { buildModel, linksOf, selectedEdges, selectedNodes } from "./model.js";
import { Moves, moveEvent } from "./moves.js";
import { outboxFor } from "./outbox.js";
import { project } from "./paint/scene.js";
import { Chrome } from "./panels/chrome.js";
import { describe } from "./panels/tooltip.js";
import { Player } from "./player/player.js";
import { probeOf } from "./probe.js";
import { Renderer } from "./renderer.js";
import { dress, waypoints } from "./styling.js";
import { readTheme } from "./theme.js";
import { Ticker } from "./ticker.js";

export const STYLE_SHEETS = [
  "canvas.css",
  "panels/panels.css",
  "player/player.css",
  "editor/editor.css",
];
const HOLDS_THE_VIEW = ["undo", "redo", "expand"];

export class GraphCanvas {
  model = null;
  selection = { nodes: [], edges: [] };
  /** The server's latest data, as it came. */
  received = {};
  root = box("hopscope-canvas");
  #ticker = new Ticker((now) => this.#paint(now));
  #renderer = new Renderer();
  #graph = null;
  #hovered = null;
  #hoveredAt = null;
  #moves = new Moves();
  #observer = new ResizeObserver(() => this.#resized());
  #retype = () => {
    if (!this.model || !this.root.isConnected || !this.#followTheme()) return;
    this.#refresh({ rebuilt: false, edited: false });
    if (this.framing.camera.automatic) this.framing.fit(false);
    this.redraw();
  };
  #surface = element("div", {
    className: "surface",
    tabIndex: 0,
    role: "application",
    "aria-label": "Graph. Arrow keys select a node, and slash finds one by name.",
  });

  constructor(parent, key) {
    this.#surface.append(...this.#renderer.elements);
    const stage = box("stage", this.#surface);
    this.outbox = outboxFor(key);
    this.chrome = new Chrome(this, stage);
    this.framing = this.#newFraming();
    this.player = new Player(() => this.redraw());
    this.viewer = new Viewer(this);
    this.editor = new Editor(this, stage);
    this.pointer = new Pointer(this, this.#surface);
    this.linking = new Linking(this);
    stage.append(this.player.readout);
    this.root.append(stage, this.player.bar);
    this.root.probe = probeOf(this);
    this.root.addEventListener("keydown", (event) => this.#key(event));
    parent.append(this.root);
    this.#observer.observe(stage);
    window.addEventListener("resize", this.#retype);
  }

  get tool() {
    return this.settings.editor ? this.editor : this.viewer;
  }

  get selectedNodes() {
    return selectedNodes(this.model, this.selection);
  }

  update(host) {
    const data = this.outbox.withGraph(host.data);
    const changed = (part) => data[part] !== this.received[part];
    if (changed("graph")) this.#graph = JSON.parse(data.graph);
    if (changed("look")) this.look = JSON.parse(data.look);
    if (changed("animation")) this.player.load(JSON.parse(data.animation));
    this.settings = data.settings;
    const { wantedStep } = data.settings;
    if (wantedStep) this.player.restAsAsked(wantedStep, data.animation, changed("animation"));
    const { done, refusal } = this.outbox.settle(host, this.#graph.name);
    if (refusal) this.chrome.notify(refusal);
    if (!this.outbox.actions.length) this.#ticker.resume();
    const expanded = done.findLast((event) => event.type === "expand");
    if (changed("graph") && !expanded) this.#moves.unreported.clear();
    const themed = this.#followTheme();
    this.#followSelection(JSON.parse(data.selection), changed("selection"), done);
    const own = done.some((event) => isEdit(event) || HOLDS_THE_VIEW.includes(event.type));
    const rebuilt = changed("graph") || own;
    const restyled = themed || changed("look") || changed("animation");
    this.received = data;
    if (rebuilt || restyled) this.#refresh({ rebuilt, edited: own && this.model !== null });
    else this.#showControls();
    if (expanded) this.framing.revealAround(this.model.byId.get(expanded.id));
    this.redraw();
  }

  destroy() {
    this.#ticker.stop();
    this.#observer.disconnect();
    window.removeEventListener("resize", this.#retype);
    this.linking.end();
    this.chrome.downloads.cancel();
    this.outbox.detach(this.root.parentNode);
  }

  /** Sends events that belong together, and shows their effect at once. */
  send(...events) {
    this.outbox.add(events);
    if (events.some(isEdit)) this.#refresh({ rebuilt: true, edited: true });
  }

  /** Selects, in one action with any edits that lead to the selection. */
  select(nodes, edges = [], edits = []) {
    const same = JSON.stringify({ nodes, edges }) === JSON.stringify(this.selection);
    this.selection = { nodes, edges };
    const report =
      this.settings.reportsSelection && !same ? [{ type: "select", nodes, edges }] : [];
    if (edits.length || report.length) this.send(...edits, ...report);
    if (report.length && !edits.length) this.#ticker.pause();
    const [node, [edge]] = [this.selectedNodes.at(-1), selectedEdges(this.model, this.selection)];
    if (node || edge) this.chrome.announce(describe({ node, edge }, this));
    this.#showControls();
    this.redraw();
  }

  goTo(id) {
    this.select([id]);
    const [node] = this.selectedNodes;
    this.settled = false;
    if (node) this.#ticker.whenRunning(() => this.framing.reveal(node, true));
  }

  hover(hit, point) {
    const item = (found) => found?.node ?? found?.edge ?? found?.hull;
    if (item(hit) !== item(this.#hovered)) {
      broadcastHover(hit);
      this.redraw();
    }
    [this.#hovered, this.#hoveredAt] = [hit, point];
    this.#surface.dataset.over = hit?.node ? "node" : hit?.edge ? "edge" : "";
    if (hit) this.chrome.tooltip.show(describe(hit, this), point);
    else this.chrome.tooltip.hide();
  }

  /** Shows nodes at these places during a drag. */
  hold(places) {
    // Hulls live on the still layer. Otherwise it is redrawn once, without what is dragged.
    if (this.#moves.held.size === 0 || this.model.hulls.length > 0) this.#renderer.expire();
    this.#moves.held = places;
    this.#moves.placeHeld(this.model);
    this.redraw();
  }

  /** Ends a drag, and leaves the nodes at these places. */
  drop(places) {
    this.#moves.held = new Map();
    this.framing.pin(places.keys());
    if (places.size && this.settings.reportsMoves) return this.send(moveEvent(places));
    for (const [id, point] of places) this.#moves.unreported.set(id, point);
    this.#refresh({ rebuilt: true, edited: true });
  }

  zoom(factor, anchor, glide = false) {
    this.hover(null);
    this.framing.zoomBy(factor, anchor, glide);
    this.redraw();
  }

  fit() {
    this.framing.toggleFit();
    this.redraw();
  }

  focus() {
    this.#surface.focus({ preventScroll: true });
  }

  redraw() {
    this.#ticker.request();
  }

  /** All that the painters need, with the animation moved on to `now`. */
  frameAt(now) {
    const { model, look, theme, framing, selection, linking } = this;
    return {
      model,
      look,
      theme,
      camera: framing.camera,
      gap: framing.gap,
      radii: framing.radii(),
      motion: this.player.advance(now),
      marks: {
        selection,
        nodes: this.selectedNodes,
        edges: selectedEdges(model, selection),
        hovered: this.#hovered,
        wanted: linking.wanted,
        linked: linking.lit(model),
      },
      links: linksOf(model, look),
      panels: this.chrome.panels(),
      held: this.#moves.held,
      sketch: this.editor.sketch,
    };
  }

  /** The page's selection wins, once it has heard of every click. */
  #followSelection(given, changed, done) {
    const isSelect = (event) => event.type === "select";
    if (this.outbox.events.some(isSelect)) return;
    // A page may keep one node of the several that the editor holds.
    const answered = done.some(isSelect);
    if (this.settings.editor ? changed && !answered : changed || answered) this.selection = given;
  }

  /** Says whether the colours or the size of the type have changed. */
  #followTheme() {
    const before = JSON.stringify(this.theme);
    this.theme = readTheme(this.root, this.look.ramps);
    this.root.dataset.theme = this.theme.name;
    return JSON.stringify(this.theme) !== before;
  }

  #showControls() {
    this.editor.show();
    this.chrome.expander.show();
  }

  #refresh({ rebuilt, edited }) {
    const edits = [moveEvent(this.#moves.unreported), ...this.outbox.events.filter(isEdit)];
    if (rebuilt) {
      this.model = buildModel(this.#graph, edits);
      this.hover(null);
    } else this.framing.release();
    dress(this.model, this.look, this.theme);
    this.player.bind(this.model, this.theme);
    this.chrome.show(this);
    this.#showControls();
    this.framing.typeScale = this.theme.typeScale;
    this.#measure();
    this.framing.adopt(this.model, waypoints(this.look, this.player.animation), {
      rebuilt,
      edited,
    });
    this.#moves.placeHeld(this.model);
    this.#renderer.expire();
    // At once, as the next pointer event must find the new nodes in their places.
    project(this.frameAt(performance.now()));
    if (this.#hovered) this.hover(this.#hovered, this.#hoveredAt);
    this.settled = false;
    this.redraw();
  }

  #newFraming() {
    return new Framing(() => this.chrome.margins(overhang(this.model, this.player.animation)));
  }

  #measure() {
    const { clientWidth, clientHeight } = this.#surface;
    Object.assign(this.framing.camera, { width: clientWidth, height: clientHeight });
  }

  #resized() {
    const { width, height, automatic } = this.framing.camera;
    this.#measure();
    const { camera } = this.framing;
    if (!this.model || (camera.width === width && camera.height === height)) return;
    if (width === 0) {
      // It was mounted out of sight, as in a closed tab, where nothing could be framed.
      this.framing = this.#newFraming();
      return this.#refresh({ rebuilt: true, edited: false });
    }
    if (automatic) this.framing.fit(false);
    this.#ticker.paint();
  }

  #paint(now) {
    if (!this.root.isConnected || !this.framing.camera.width) return false;
    const { framing } = this;
    const { camera } = framing;
    camera.advance(now);
    const unfinished = this.#renderer.render(this.frameAt(now), now);
    framing.remember();
    this.settled = !unfinished && !camera.gliding && !this.#ticker.paused;
    return !this.settled || this.player.timeline?.moving;
  }

  #key(event) {
    // Streamlit has hotkeys of its own, and cannot see that a field in here has the focus.
    event.stopPropagation();
    const { target, key, defaultPrevented } = event;
    const presses = target.matches("button") && [" ", "Enter"].includes(key);
    if (defaultPrevented || presses || target.matches("input[type=text], select")) return;
    if (this.player.key(event) || this.tool.key(event)) event.preventDefault();
  }
}
