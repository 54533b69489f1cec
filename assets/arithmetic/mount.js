// The panel beside the canvas. Streamlit calls this on every change of data or theme.

import { box, element } from "../canvas/dom.js";
import { readTheme } from "../canvas/theme.js";
import { Link } from "./link.js";

const mounted = new WeakMap();

export async function mount(host) {
  const parent = host.parentElement;
  if (!mounted.has(parent)) mounted.set(parent, create(parent));
  const frame = await mounted.get(parent);
  await frame.update(host.data);
  return () => {
    if (!frame.root.isConnected) frame.link.close();
  };
}

async function create(parent) {
  const sheets = ["arithmetic.css", "node/node.css", "panels/panels.css"].map((name) =>
    element("link", { rel: "stylesheet", href: new URL(name, import.meta.url).href }),
  );
  const loaded = sheets.map((sheet) => new Promise((done) => (sheet.onload = sheet.onerror = done)));
  parent.append(...sheets);
  await Promise.all(loaded);
  return new Frame(parent);
}

class Frame {
  root = box("hopscope-arithmetic");
  link = new Link(this.root);
  #shown = null;

  constructor(parent) {
    // Streamlit has hotkeys of its own, and cannot see that something in here has the focus.
    this.root.addEventListener("keydown", (event) => event.stopPropagation());
    parent.append(this.root);
  }

  async update({ panel, ramps, note }) {
    const theme = readTheme(this.root, ramps);
    const wanted = theme.name + note + panel;
    if (wanted === this.#shown) return;
    this.#shown = wanted;
    const data = JSON.parse(panel);
    const { Panel } = await import(`./panels/${data.kind}.js`);
    if (wanted !== this.#shown) return;
    Object.assign(this.root.dataset, { theme: theme.name, kind: data.kind });
    const made = new Panel(data, theme, this.link);
    this.root.replaceChildren(made.root, box("note", note));
    this.link.follow((step) => made.showStep(step));
  }
}
