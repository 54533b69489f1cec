// Named rows, each with a strip or a bar, on pages that turn with the animation.

import { box, element, span } from "../../canvas/dom.js";
import { heading, largest, scaleKey, strip, tabs } from "../parts.js";

export class Panel {
  root = box("table-panel");
  #page = null;

  constructor({ pages, cues }, theme, link) {
    Object.assign(this, { pages, cues, theme, link });
    this.showStep(0);
  }

  showStep(step) {
    const page = this.pages[this.cues[step]];
    if (!page) return;
    if (page !== this.#page) this.#draw(page);
    page.rows.forEach((row, place) => this.rows[place].classList.toggle("now", row.step === step));
  }

  #draw(page) {
    const { pages, cues, theme, link } = this;
    this.#page = page;
    const vectors = page.rows.map(({ vector }) => vector).filter(Boolean);
    const limit = largest(vectors);
    const twoSided = page.rows.some(({ bar }) => bar < 0);
    const describe = page.channels && ((channel) => page.channels[channel]);
    this.rows = page.rows.map(({ name, figure, vector, bar, ids, step, look }) => {
      const picture = vector ? strip(vector, limit, theme, { describe }) : barOf(bar, twoSided);
      const row = box(`row ${look}`, element("span", { className: "name", title: name }, name), picture, span("figure", figure));
      if (step !== null) Object.assign(row, { onclick: () => link.seek(step) }).classList.add("pickable");
      return link.tie(row, ids);
    });
    const titles = pages.map(({ title }) => title);
    const turn = (place) => link.seek(cues.indexOf(place));
    const top = pages.length > 1 ? tabs("Part", titles, pages.indexOf(page), turn) : heading(page.title);
    const { sign } = theme.ramps;
    const hasNegatives = vectors.some((vector) => vector.some((value) => value < 0));
    const key = vectors.length > 0 && (hasNegatives ? scaleKey(sign, -limit, limit) : scaleKey(sign.slice(sign.length >> 1), 0, limit));
    const longest = Math.max(...page.rows.map(({ name }) => name.length));
    this.root.style.setProperty("--names", `min(${0.55 * longest + 1}em, 55%)`);
    this.root.replaceChildren(box("controls", top, key), box("remark", page.remark), box("body", ...this.rows));
  }
}

function barOf(share, twoSided) {
  const bar = span(`bar${share < 0 ? " negative" : ""}`);
  const [origin, reach] = twoSided ? [50, 50] : [0, 100];
  bar.style.cssText = `margin-left: ${origin + reach * Math.min(share, 0)}%; width: ${reach * Math.abs(share)}%`;
  return box("track", bar);
}
