// Streamlit's colours and type, as the painters need them.

import { fromHex, isLight, mix } from "./colour.js";

/** For a context's `font`. The size is in pixels, before the presentation mode enlarges it. */
export const typeface = (theme, weight, size) =>
  `${weight} ${size * theme.typeScale}px ${theme.font}`;

/** Streamlit's current theme, and the tones that derive from it. */
export function readTheme(root, ramps) {
  const style = getComputedStyle(root);
  const parser = document.createElement("canvas").getContext("2d");
  const read = (name) => {
    parser.fillStyle = style.getPropertyValue(`--st-${name}-color`);
    return fromHex(parser.fillStyle);
  };
  const [paper, ink, accent] = ["background", "text", "primary"].map(read);
  const name = isLight(paper) ? "light" : "dark";
  const slate = mix(ink, accent, 0.3);
  return {
    name,
    paper,
    ink,
    accent: name === "dark" ? mix(accent, 0xffffff, 0.2) : accent,
    line: mix(paper, slate, 0.62),
    blank: mix(paper, slate, name === "dark" ? 0.36 : 0.22),
    plain: mix(accent, paper, 0.12),
    muted: mix(paper, ink, 0.68),
    rule: mix(paper, ink, 0.13),
    font: style.fontFamily,
    typeScale: Number(style.getPropertyValue("--hopscope-type-scale")) || 1,
    ramps: { amount: ramps.amount[name].map(fromHex), sign: ramps.sign[name].map(fromHex) },
  };
}
