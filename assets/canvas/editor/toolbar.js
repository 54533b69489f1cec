// The editor's buttons, its class swatches, and the field in which a name is typed.

import { fromHex } from "../colour.js";
import { box, element, icon, iconButton, span } from "../dom.js";
import { clamp } from "../maths.js";
import { swatch } from "../panels/legend.js";

const HINTS = {
  draw: "Click to add a node. Drag from a node to connect it.",
  move: "Drag nodes to move them. Drag a box to select several.",
  paint: "Click nodes, or drag across them, to paint them.",
};

export class Toolbar {
  #editor;
  #stage;
  #buttons;
  #tools;
  #swatches = box("swatches");
  #hint = span("hint");
  #palette = box("palette avoid", box("panel", this.#swatches), this.#hint);
  #shownSwatches = "";

  constructor(editor, commands, stage) {
    [this.#editor, this.#stage] = [editor, stage];
    this.#buttons = {
      draw: iconButton("draw", "Draw", "D", () => editor.use("draw")),
      move: iconButton("move", "Select and move", "V", () => editor.use("move")),
      connect: iconButton("connect", "Connect the selected nodes", "E", () =>
        commands.connectSelection(),
      ),
      rename: iconButton("rename", "Rename", "F2", () => editor.renameSelected()),
      remove: iconButton("bin", "Delete", "Delete", () => commands.deleteSelection()),
      undo: iconButton("undo", "Undo", "Ctrl+Z", () => commands.undo()),
      redo: iconButton("redo", "Redo", "Ctrl+Y", () => commands.redo()),
    };
    const { draw, move, connect, rename, remove, undo, redo } = this.#buttons;
    const groups = [
      [draw, move],
      [connect, rename, remove],
      [undo, redo],
    ];
    this.#tools = box("edit-tools avoid", ...groups.map((group) => box("buttons panel", ...group)));
    stage.append(this.#tools, this.#palette);
  }

  hide() {
    this.#tools.hidden = this.#palette.hidden = true;
    delete this.#stage.dataset.mode;
  }

  show({ mode, brush, classes, colours, enabled }) {
    this.#tools.hidden = this.#palette.hidden = false;
    this.#stage.dataset.mode = mode;
    this.#hint.textContent = HINTS[mode];
    for (const name of ["draw", "move"])
      this.#buttons[name].setAttribute("aria-pressed", mode === name);
    // A disabled button would drop the keyboard's focus out of the canvas.
    for (const [name, on] of Object.entries(enabled))
      this.#buttons[name].setAttribute("aria-disabled", !on);
    const key = JSON.stringify(classes);
    if (key !== this.#shownSwatches) this.#buildSwatches(classes, colours);
    this.#shownSwatches = key;
    [...classes, null].forEach((name, place) => {
      this.#swatches.children[place].setAttribute(
        "aria-pressed",
        mode === "paint" && name === brush,
      );
    });
  }

  /** Asks for a name at a point of the stage. Enter or leaving the field accepts it. */
  ask({ x, y }, label, value, accept) {
    const field = element("input", { type: "text", className: "ask panel", maxLength: 200, value });
    const close = (accepted) => {
      field.onblur = null;
      field.remove();
      if (accepted) accept(field.value.trim());
    };
    field.setAttribute("aria-label", label);
    field.placeholder = label;
    field.onblur = () => close(true);
    field.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      close(event.key === "Enter");
      this.#editor.refocus();
    };
    field.style.left = `${clamp(x, 80, this.#stage.clientWidth - 80)}px`;
    field.style.top = `${clamp(y, 20, this.#stage.clientHeight - 20)}px`;
    this.#stage.append(field);
    field.focus();
    field.select();
  }

  #buildSwatches(classes, colours) {
    const button = (label, keys, onclick, ...content) => {
      const title = keys ? `${label} (${keys})` : label;
      return element("button", { type: "button", title, "aria-label": label, onclick }, ...content);
    };
    const choose = (name) => () => this.#editor.choose(name);
    const known = classes.map((name, code) => {
      const mark = swatch("fill", fromHex(colours[code % colours.length]), code);
      return button(`Paint ${name}`, code < 9 && code + 1, choose(name), mark, span("name", name));
    });
    this.#swatches.replaceChildren(
      ...known,
      button("Remove the class", "U", choose(null), span("swatch none"), span("name", "none")),
      button("New class", "C", () => this.#editor.askForClass(), icon("plus")),
    );
  }
}
