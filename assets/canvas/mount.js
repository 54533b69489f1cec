// The entry point. Streamlit calls it on every change of data or theme.

import { GraphCanvas } from "./graph-canvas.js";
import { element } from "./dom.js";

const mounted = new WeakMap();

export async function mount(host) {
  const parent = host.parentElement;
  if (!mounted.has(parent)) mounted.set(parent, create(parent, host.data.settings.key));
  const canvas = await mounted.get(parent);
  if (canvas.root.isConnected) canvas.update(host);
  // Streamlit also runs this when a newer call overtakes a pending one.
  return () => {
    if (!canvas.root.isConnected) canvas.destroy();
  };
}

async function create(parent, key) {
  const sheets = ["canvas.css", "player/player.css", "editor/editor.css"].map((name) =>
    element("link", { rel: "stylesheet", href: new URL(name, import.meta.url).href }),
  );
  const loaded = sheets.map(
    (sheet) => new Promise((done) => (sheet.onload = sheet.onerror = done)),
  );
  parent.append(...sheets);
  await Promise.all(loaded);
  return new GraphCanvas(parent, key);
}
