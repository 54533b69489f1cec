// The key as elements of the page.

import { css } from "../colour.js";
import { box, element, icon, span } from "../dom.js";
import { shapeOf } from "../styling.js";

export function swatch(kind, colour, code = 0) {
  const made = span(`swatch ${kind} shape-${kind === "line" ? 0 : shapeOf(code)}`);
  made.style.setProperty("--colour", css(colour));
  return made;
}

export const legendRow = ({ titles, entries }) =>
  box(
    "legend-row",
    ...titles.map((parts) => span("title", ...parts.map(partElement))),
    ...entries.map(legendEntry),
  );

export const legendEntry = (parts) => span("entry", ...parts.map(partElement));

function partElement(part) {
  if (typeof part === "string") return element("span", { className: "name", title: part }, part);
  if (part.kind === "stubs") return icon("stubs");
  if (part.kind === "wedge" || part.kind === "dashes") return span(part.kind);
  if (part.kind !== "ramp") return swatch(part.kind, part.colour, part.code);
  const bar = span("ramp");
  bar.style.background = `linear-gradient(to right, ${part.stops.map(css).join(",")})`;
  return bar;
}
