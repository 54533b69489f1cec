// The canvas as one picture: the graph, with its caption, legend, readout and the step's words.

import { css } from "../colour.js";
import { paintScene, prepare } from "../paint/scene.js";
import { keyRows } from "../panels/keys.js";
import { PaintedKey } from "./key.js";
import { Pen } from "./lettering.js";
import { paintReadings } from "./readings.js";

const INSET = 14;
const TOP = 11;
const BAND_PADDING = 9;
const COUNT_WIDTH = 64;

export class Picture {
  #theme;
  #steps;
  #captionLines;
  #key;
  #keyTop;
  #readoutArea;
  #bandTop;
  #stepPen;

  /** Takes its measures from the canvas as it stands. They stay the same for every step. */
  constructor({ model, look, theme, player, framing, chrome }) {
    const { width, height } = framing.camera;
    const inner = width - 2 * INSET;
    [this.width, this.#theme, this.#steps] = [width, theme, player.animation?.steps ?? []];
    this.#captionLines = [
      [look.caption, new Pen(theme, 600, 14, theme.ink)],
      [model.data.note, new Pen(theme, 400, 13, theme.muted)],
    ].flatMap(([text, pen]) => pen.wrapped(text, inner).map((line) => [line, pen]));
    this.#key = new PaintedKey(keyRows(model, look, player.animation, theme), theme, inner);
    this.#keyTop = height - 4 - Math.min(this.#key.height + 4, chrome.legend.offsetHeight);
    const { offsetLeft: x, offsetTop: y, offsetWidth } = player.readout;
    this.#readoutArea = { x, y, width: offsetWidth, height: this.#keyTop - y };
    this.#bandTop = Math.ceil(Math.max(height, this.#keyTop + this.#key.height + 6));
    this.#stepPen = new Pen(theme, 500, 14.5, theme.ink);
    const lines = Math.max(...this.#steps.map((step) => this.#linesOf(step).length), 1);
    const band = this.#steps.length ? lines * this.#stepPen.lineHeight + 2 * BAND_PADDING : 0;
    this.height = Math.ceil(this.#bandTop + band);
  }

  /** A context on a new bitmap, with this many pixels to each of the page's. */
  bitmap(sharpness) {
    const [width, height] = [this.width, this.height].map((side) => Math.floor(side * sharpness));
    const context = new OffscreenCanvas(width, height).getContext("2d", {
      willReadFrequently: true,
    });
    context.scale(sharpness, sharpness);
    return context;
  }

  paint(context, frame) {
    const { paper } = this.#theme;
    this.#cover(prepare(context), paper, 0, 0, this.width, this.height);
    paintScene(context, { ...frame, marks: { ...frame.marks, hovered: null }, sketch: null });
    const { height } = frame.camera;
    this.#cover(context, paper, 0, height, this.width, this.height - height);
    let top = TOP;
    for (const [line, pen] of this.#captionLines) {
      this.#veil(context, top, pen.widthOf(line), pen.lineHeight);
      pen.write(context, line, INSET, top);
      top += pen.lineHeight;
    }
    this.#veil(context, this.#keyTop - 2, this.#key.width, this.#key.height + 2);
    this.#key.paint(context, INSET, this.#keyTop);
    if (frame.motion) this.#paintStep(context, frame.motion);
  }

  #paintStep(context, { step, index }) {
    const [theme, pen, top] = [this.#theme, this.#stepPen, this.#bandTop + BAND_PADDING];
    paintReadings(context, step, theme, this.#readoutArea);
    this.#cover(context, theme.rule, 0, this.#bandTop, this.width, 1);
    this.#linesOf(step).forEach((line, place) =>
      pen.write(context, line, INSET, top + place * pen.lineHeight),
    );
    const faint = new Pen(theme, 400, 13, theme.muted);
    const count = `${index + 1} / ${this.#steps.length}`;
    faint.write(context, count, this.width - INSET - faint.widthOf(count), top + 1);
  }

  #linesOf({ caption }) {
    const widest = this.width - 2 * INSET - COUNT_WIDTH * this.#theme.typeScale;
    return this.#stepPen.wrapped(caption, widest);
  }

  /** Keeps text legible where the graph runs under it. */
  #veil(context, top, width, height) {
    context.globalAlpha = 0.86;
    if (width) this.#cover(context, this.#theme.paper, INSET - 5, top, width + 10, height);
    context.globalAlpha = 1;
  }

  #cover(context, colour, ...area) {
    context.fillStyle = css(colour);
    context.fillRect(...area);
  }
}
