// What the pointer and the keys do while editing. The modes are "draw", "move" and "paint".

import { moveDrag, panDrag } from "../input/pointer.js";
import { DIRECTIONS } from "../input/viewer.js";
import { labelClasses } from "../styling.js";
import { Commands } from "./commands.js";
import { boxDrag, brushDrag, connectDrag } from "./drags.js";
import { isEdit } from "./operations.js";
import { Toolbar } from "./toolbar.js";

const NUDGE_PIXELS = 12;

const toggled = (items, item) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];

export class Editor {
  /** Draws the drag in progress. */
  sketch = null;
  #mode = "draw";
  #brush = null;
  #classes = [];
  #justAdded = false;
  #canvas;
  #commands;
  #toolbar;

  constructor(canvas, stage) {
    this.#canvas = canvas;
    this.#commands = new Commands(canvas);
    this.#toolbar = new Toolbar(this, this.#commands, stage);
  }

  show() {
    const { settings, model, look, selection, selectedNodes, outbox } = this.#canvas;
    if (!settings.editor) return this.#toolbar.hide();
    this.#classes = this.#offeredClasses(labelClasses(model, look).classes);
    const enabled = {
      connect: selectedNodes.length > 0,
      rename: selectedNodes.length === 1,
      remove: selectedNodes.length + selection.edges.length > 0,
      undo: settings.editor.canUndo || outbox.events.some(isEdit),
      redo: settings.editor.canRedo,
    };
    const [mode, brush, classes] = [this.#mode, this.#brush, this.#classes];
    this.#toolbar.show({ mode, brush, classes, colours: look.palette, enabled });
  }

  use(mode) {
    this.#mode = mode;
    this.show();
  }

  refocus() {
    this.#canvas.focus();
  }

  /** Takes up a class as the brush. Nodes that were picked out as a group get it at once. */
  choose(name) {
    const ids = this.#canvas.selectedNodes.map((node) => node.id);
    if (ids.length > 1) this.#canvas.select([], [], [{ type: "paint", ids, name }]);
    this.#brush = name;
    this.use("paint");
    this.refocus();
  }

  askForClass() {
    const { width, height } = this.#canvas.framing.camera;
    const place = { x: width / 2, y: height - 70 };
    this.#toolbar.ask(place, "Name of the class", "", (name) => name && this.choose(name));
  }

  renameSelected() {
    const [node, ...others] = this.#canvas.selectedNodes;
    if (!node || others.length) return;
    const accept = (name) => this.#commands.rename(node.id, name);
    this.#toolbar.ask({ x: node.sx, y: node.sy }, "Name of the node", node.id, accept);
  }

  tap(press) {
    const canvas = this.#canvas;
    const { node, edge, adding, point } = press;
    const { nodes, edges } = canvas.selection;
    this.#justAdded = !node && !edge && !adding && this.#mode === "draw";
    if (this.#justAdded) this.#commands.addNode(canvas.framing.camera.toWorld(point));
    else if (adding && node) canvas.select(toggled(nodes, node.id), edges);
    else if (adding && edge?.row >= 0) canvas.select(nodes, toggled(edges, edge.id));
    else if (node && this.#mode === "paint") this.#commands.paint([node.id], this.#brush);
    else if (!adding) canvas.viewer.tap(press);
  }

  doubleTap(press) {
    if (this.#justAdded) return;
    if (!press.node || press.adding || this.#mode === "paint") this.tap(press);
    else if (!this.#canvas.viewer.open(press.node)) this.renameSelected();
  }

  drag(press) {
    const canvas = this.#canvas;
    const { node, adding } = press;
    if (!node)
      return adding || this.#mode === "move" ? boxDrag(canvas, press) : panDrag(canvas, press);
    if (!adding && this.#mode === "draw") return connectDrag(canvas, this.#commands, press);
    if (!adding && this.#mode === "paint")
      return brushDrag(canvas, this.#commands, press, this.#brush);
    const group = canvas.selection.nodes.includes(node.id) ? canvas.selectedNodes : [node];
    return moveDrag(canvas, press, group);
  }

  /** Says whether the key was used. */
  key(event) {
    const action = this.#actionFor(event);
    action?.();
    return Boolean(action) || this.#canvas.viewer.key(event);
  }

  #actionFor({ key, shiftKey, altKey, ctrlKey, metaKey }) {
    const commands = this.#commands;
    const [direction, letter] = [DIRECTIONS[key], key.toLowerCase()];
    if (ctrlKey || metaKey) {
      const redo = () => commands.redo();
      return { z: shiftKey ? redo : () => commands.undo(), y: redo, a: () => commands.selectAll() }[
        letter
      ];
    }
    if (direction && altKey) return () => commands.nudge(direction, NUDGE_PIXELS);
    if (direction && shiftKey) return () => this.#canvas.viewer.walk(direction, true);
    if (altKey) return null;
    const paint = (name) => () =>
      commands.paint(
        this.#canvas.selectedNodes.map(({ id }) => id),
        name,
      );
    if (/^[1-9]$/.test(key) && key <= this.#classes.length) return paint(this.#classes[key - 1]);
    return {
      d: () => this.use("draw"),
      v: () => this.use("move"),
      n: () => commands.addNodeNearby(shiftKey),
      e: () => commands.connectSelection(),
      c: () => this.askForClass(),
      u: paint(null),
      f2: () => this.renameSelected(),
      delete: () => commands.deleteSelection(),
      backspace: () => commands.deleteSelection(),
    }[letter];
  }

  /** The classes in use, and one more. Only the next class's colour is known in advance. */
  #offeredClasses(classes) {
    const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
    if (this.#brush !== null && !classes.includes(this.#brush)) return [...classes, this.#brush];
    const lettered = classes.every((name) => letters.includes(name));
    const next = lettered && letters.find((letter) => !classes.includes(letter));
    return next ? [...classes, next] : classes;
  }
}
