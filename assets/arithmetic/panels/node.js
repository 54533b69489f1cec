// One node's update, layer by layer. It follows the animation until the user takes over.

import { box, element, span } from "../../canvas/dom.js";
import { LEVELS, derivation } from "../node/derivation.js";
import { ledger } from "../node/ledger.js";
import { clipped } from "../node/notation.js";
import { oneNumber } from "../node/one-number.js";
import { Sheet, firstMap } from "../node/sheet.js";
import { tabs } from "../parts.js";

export class Panel {
  root = box("node-panel");
  #depth = LEVELS.length - 1;
  #step = null;

  constructor({ sheets, cues, everyone }, theme, link) {
    Object.assign(this, { cues, theme, link });
    this.sheets = sheets.map((sheet) => new Sheet(sheet, everyone));
    this.#open(this.sheets[0], this.sheets[0].opening());
  }

  showStep(step) {
    const cue = this.cues[step];
    if (!cue || step === this.#step) return;
    this.#step = step;
    this.root.dataset.phase = cue.phase;
    const sheet = this.sheets[cue.sheet];
    const settled = ["update", "result"].includes(cue.phase);
    const line = settled ? sheet.output : sheet.opening(cue.gathering ?? 0);
    if (line !== this.line) this.#open(sheet, line);
  }

  #open(sheet, line, channel = sheet.tellingChannel(line), detail = firstMap(line)) {
    const fresh = line !== this.line;
    Object.assign(this, { sheet, line, channel, detail });
    this.#draw(fresh);
  }

  /** A number was clicked: show the line that makes it, in its channel. */
  #pick(quantity, channel) {
    this.link.pause();
    const line = quantity.kind === "given" ? this.line : this.sheet.lineOf(quantity);
    if (quantity.value.length !== line.value.length) return;
    this.#open(this.sheet, line, channel, firstMap(quantity) ?? firstMap(line));
  }

  #chooseLayer(place) {
    const own = (cue) => cue.sheet === place && ["gather", "aggregate", "update", "result"].includes(cue.phase);
    this.link.seek(this.cues.findIndex(own));
    this.#open(this.sheets[place], this.sheets[place].opening());
  }

  #draw(fresh) {
    const { sheet, line, channel, detail, link, theme } = this;
    const pick = (quantity, place) => this.#pick(quantity, place);
    const open = (other) => {
      link.pause();
      this.#open(sheet, other);
    };
    const focused = this.root.getRootNode().activeElement?.getAttribute("aria-label");
    const body = box(
      `body${fresh ? " fresh" : ""}`,
      derivation(sheet, link, { line, channel, depth: this.#depth, pick, open }),
      ledger(sheet, link, theme, { line, channel, pick }),
      detail?.value.length === line.value.length && oneNumber(sheet, link, { quantity: detail, channel, pick }),
      box("remark hint", "Point at a symbol to find it in the graph. Click a number or a cell to see how it is made."),
    );
    const scrolled = fresh ? 0 : this.root.querySelector(".body").scrollTop;
    this.root.replaceChildren(this.#controls(), body);
    body.scrollTop = scrolled;
    for (const number of body.querySelectorAll(".number")) number.classList.toggle("chosen", number.quantity === detail);
    if (focused) this.root.querySelector(`[aria-label="${focused}"]`)?.focus();
  }

  #controls() {
    const { sheets, sheet, line, channel } = this;
    const titles = sheets.map(({ title }) => title);
    const kind = (title) => title?.replace(/[\d.]+$/, "");
    const follows = (title, place) => titles.length > 3 && kind(title) === kind(titles[place - 1]);
    const brief = titles.map((title, place) => (follows(title, place) ? title.slice(kind(title).length) : title));
    const unfold = (depth) => {
      this.#depth = depth;
      this.#draw(false);
    };
    const turn = (label, text, stride) => {
      const onclick = () => this.#pick(this.detail ?? line, (channel + stride + line.value.length) % line.value.length);
      return element("button", { type: "button", "aria-label": label, title: label, onclick }, text);
    };
    const name = sheet.channelName(line, channel);
    const shown = element("span", { className: "name", title: name ?? "" }, name ? clipped(name, 16) : `channel ${channel}`);
    return box(
      "controls",
      tabs("Layer", brief, sheets.indexOf(sheet), (place) => this.#chooseLayer(place)),
      tabs("Unfold", LEVELS, this.#depth, unfold),
      span("stepper", turn("Previous channel", "‹", -1), shown, turn("Next channel", "›", 1)),
    );
  }
}
