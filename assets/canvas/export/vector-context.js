// The part of a Canvas 2D context that the painters use, written down as SVG.
// It keeps to plain shapes and attributes, which drawing programs read as browsers do.

import { TURN } from "../maths.js";

const SPACE = "http://www.w3.org/2000/svg";
const NOT_IN_XML = /[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const ruler = document.createElement("canvas").getContext("2d");

const rounded = (value) => (typeof value === "number" ? Math.round(value * 100) / 100 : value);

/** Attributes that are null are left out. */
function tag(name, attributes, ...children) {
  const made = document.createElementNS(SPACE, name);
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== null) made.setAttribute(key, rounded(value));
  }
  made.append(...children);
  return made;
}

export class VectorContext {
  fillStyle = "#000";
  strokeStyle = "#000";
  globalAlpha = 1;
  lineWidth = 1;
  lineCap = "round";
  lineDash = [];
  lineDashOffset = 0;
  font = "";
  textAlign = "center";
  #root;
  #definitions = tag("defs", {});
  #path = "";
  #saved = [];

  constructor(width, height) {
    const lines = { fill: "none", "stroke-linecap": "round", "stroke-linejoin": "round" };
    const size = { width, height, viewBox: `0 0 ${width} ${height}` };
    this.#root = tag("svg", { ...size, ...lines }, this.#definitions);
  }

  /** The finished file. */
  document(title, styleSheet) {
    this.#root.prepend(tag("title", {}, title), tag("style", {}, styleSheet));
    return new XMLSerializer().serializeToString(this.#root).replace(NOT_IN_XML, "");
  }

  save() {
    this.#saved.push({ ...this });
  }

  restore() {
    Object.assign(this, this.#saved.pop());
  }

  setLineDash(lengths) {
    this.lineDash = lengths;
  }

  beginPath() {
    this.#path = "";
  }

  closePath() {
    this.#extend("Z");
  }

  moveTo(x, y) {
    this.#extend("M", x, y);
  }

  lineTo(x, y) {
    this.#extend(this.#path ? "L" : "M", x, y);
  }

  bezierCurveTo(...numbers) {
    this.#extend("C", ...numbers);
  }

  /** Clockwise, in quarters at most: rounding moves the middle of a longer arc too far. */
  arc(x, y, radius, start, end) {
    const sweep = end - start >= TURN ? TURN : (((end - start) % TURN) + TURN) % TURN;
    const at = (angle) => [x + Math.cos(angle) * radius, y + Math.sin(angle) * radius];
    const pieces = Math.ceil((4 * sweep) / TURN);
    this.lineTo(...at(start));
    for (let piece = 1; piece <= pieces; piece++) {
      this.#extend("A", radius, radius, 0, 0, 1, ...at(start + (sweep * piece) / pieces));
    }
  }

  roundRect(x, y, width, height, radius) {
    const [left, right] = [x + radius, x + width - radius];
    const [top, bottom] = [y + radius, y + height - radius];
    [
      [right, bottom],
      [left, bottom],
      [left, top],
      [right, top],
    ].forEach((corner, turns) =>
      this.arc(...corner, radius, (turns * TURN) / 4, ((turns + 1) * TURN) / 4),
    );
    this.closePath();
  }

  fill() {
    this.#add("path", { d: this.#path, fill: this.fillStyle });
  }

  stroke() {
    if (this.#path) this.#add("path", { d: this.#path, ...this.#strokeAttributes() });
  }

  fillRect(x, y, width, height) {
    this.#add("rect", { x, y, width, height, fill: this.fillStyle });
  }

  measureText(text) {
    Object.assign(ruler, { font: this.font, textBaseline: "middle" });
    return ruler.measureText(text);
  }

  fillText(text, x, y, widest) {
    this.#addText(text, { x, y, fill: this.fillStyle }, widest);
  }

  strokeText(text, x, y) {
    this.#addText(text, { x, y, ...this.#strokeAttributes() });
  }

  createLinearGradient(x1, y1, x2, y2) {
    return this.#gradient("linearGradient", { x1, y1, x2, y2 }, 0);
  }

  /** Only for circles that share their centre. */
  createRadialGradient(_x, _y, inner, cx, cy, r) {
    return this.#gradient("radialGradient", { cx, cy, r }, inner / r);
  }

  #gradient(name, geometry, start) {
    const id = `shade-${this.#definitions.childElementCount}`;
    const made = tag(name, { id, gradientUnits: "userSpaceOnUse", ...geometry });
    this.#definitions.append(made);
    const addColorStop = (share, colour) => {
      const [, channels, alpha = 1] = colour.match(/^rgba\((.*),(.*)\)$/) ?? [];
      const shade = {
        "stop-color": channels ? `rgb(${channels})` : colour,
        "stop-opacity": +alpha,
      };
      made.append(tag("stop", { offset: start + (1 - start) * share, ...shade }));
    };
    return { addColorStop, toString: () => `url(#${id})` };
  }

  #extend(command, ...numbers) {
    this.#path += command + numbers.map(rounded).join(" ");
  }

  #strokeAttributes() {
    const dashed = this.lineDash.length > 0;
    return {
      stroke: this.strokeStyle,
      "stroke-width": this.lineWidth,
      "stroke-linecap": this.lineCap === "round" ? null : this.lineCap,
      "stroke-dasharray": dashed ? this.lineDash.map(rounded).join(" ") : null,
      "stroke-dashoffset": dashed ? this.lineDashOffset : null,
    };
  }

  #addText(text, attributes, widest = Infinity) {
    const [, weight, size, family] = this.font.match(/^(\d+) ([\d.]+)px (.*)$/);
    const { width, alphabeticBaseline } = this.measureText(text);
    const lettering = {
      y: attributes.y - alphabeticBaseline,
      "font-family": family,
      "font-size": Number(size),
      "font-weight": weight,
      "text-anchor": this.textAlign === "center" ? "middle" : null,
      ...(width >= widest && { textLength: widest, lengthAdjust: "spacingAndGlyphs" }),
    };
    this.#add("text", { ...attributes, ...lettering }, text);
  }

  #add(name, attributes, ...children) {
    const opacity = this.globalAlpha < 1 ? this.globalAlpha : null;
    if (opacity !== 0) this.#root.append(tag(name, { ...attributes, opacity }, ...children));
  }
}
