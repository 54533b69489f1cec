// The entry point. Streamlit calls it on every change of data or theme.

import { GraphCanvas, STYLE_SHEETS } from "./graph-canvas.js";
import { element } from "./dom.js";

const mounted = new WeakMap();

export async function mount(host) {
  const parent = host.parentElement;
  // The room is taken before the styles have loaded, so that nothing below jumps.
  const height = `calc(${host.data.settings.height} * var(--hopscope-stage-pixel, 1px))`;
  parent.host.style.cssText = `display: block; --height: ${height}; min-height: var(--height)`;
  if (!mounted.has(parent)) mounted.set(parent, create(parent, host.data.settings.key));
  const canvas = await mounted.get(parent);
  if (canvas.root.isConnected) canvas.update(host);
  // Streamlit also runs this when a newer call overtakes a pending one.
  return () => {
    if (!canvas.root.isConnected) canvas.destroy();
  };
}

async function create(parent, key) {
  const sheets = STYLE_SHEETS.map((name) =>
    element("link", { rel: "stylesheet", href: new URL(name, import.meta.url).href }),
  );
  const loaded = sheets.map(
    (sheet) => new Promise((done) => (sheet.onload = sheet.onerror = done)),
  );
  parent.append(...sheets);
  await Promise.all(loaded);
  return new GraphCanvas(parent, key);
}
