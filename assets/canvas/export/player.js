// An animation as one HTML file. It holds the canvas's own modules, so it plays as the app does.

import { element } from "../dom.js";
import { STYLE_SHEETS } from "../graph-canvas.js";
import { dataAddress, embeddedFont, fetched } from "./embedding.js";

const FOLDER = new URL("../", import.meta.url).href;
const ENTRY = "export/offline.js";
const IMPORT = /from "(\.[^"]+)"/g;
const THEME = [
  ...["background", "secondary-background", "text", "primary"].map((name) => `--st-${name}-color`),
  "--st-font",
  "--hopscope-type-scale",
];
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; font-src data:";

const source = async (name) => (await fetched(FOLDER + name)).text();

/** No "<" is left, so no text in the data can end its script element. */
const inScript = (value) => JSON.stringify(value).replaceAll("<", "\\u003c");

export async function make({ received, selection, root, theme, look, model }) {
  const { graph, animation } = received;
  const data = { graph, look: received.look, animation, selection: JSON.stringify(selection) };
  const style = getComputedStyle(root);
  const variables = THEME.filter((name) => style.getPropertyValue(name)).map(
    (name) => `${name}: ${style.getPropertyValue(name)};`,
  );
  const page = `:root { ${variables.join(" ")} --height: 100vh } body { margin: 0 }`;
  const sheets = await Promise.all([embeddedFont(theme), page, ...STYLE_SHEETS.map(source)]);
  const imports = {};
  await gather(ENTRY, imports);
  const start = `import { play } from "${ENTRY}"; play(${inScript(data)});`;
  const head = element(
    "head",
    {},
    element("meta", { httpEquiv: "Content-Type", content: "text/html; charset=utf-8" }),
    element("meta", { httpEquiv: "Content-Security-Policy", content: POLICY }),
    element("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    element("title", {}, look.caption || model.data.name),
    element("style", {}, sheets.join("\n")),
    element("script", { type: "importmap" }, inScript({ imports })),
    element("script", { type: "module" }, start),
  );
  const html = element("html", { lang: "en" }, head, element("body"));
  return new Blob(["<!doctype html>", html.outerHTML], { type: "text/html" });
}

/** Adds a module, and all that it imports, to an import map, under their paths in this folder. */
async function gather(name, imports) {
  if (name in imports) return;
  imports[name] = null;
  const needed = [];
  const text = (await source(name)).replace(IMPORT, (_, relative) => {
    needed.push(new URL(relative, FOLDER + name).href.slice(FOLDER.length));
    return `from "${needed.at(-1)}"`;
  });
  imports[name] = await dataAddress(new Blob([text], { type: "text/javascript" }));
  await Promise.all(needed.map((other) => gather(other, imports)));
}
