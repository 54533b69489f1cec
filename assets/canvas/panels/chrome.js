// The panels that float over the graph, and the room that they leave for it.

import { box, element, iconButton, span } from "../dom.js";
import { ZOOM_STEP } from "../input/viewer.js";
import { Downloads } from "./downloads.js";
import { Expander } from "./expander.js";
import { keyRows } from "./keys.js";
import { legendRow } from "./legend.js";
import { Search } from "./search.js";
import { Tooltip } from "./tooltip.js";

const NOTICE_MS = 6000;
const BREATHING_ROOM = 26;

export class Chrome {
  tooltip = new Tooltip();
  #caption = box("caption avoid");
  legend = box("legend avoid");
  #empty = box("empty");
  #notice = element("div", { className: "notice panel", role: "alert", hidden: true });
  #spoken = element("div", { className: "spoken", "aria-live": "polite" });
  #noticeTimer = null;
  #typeScale = 1;
  #root;
  #boxes = null;
  #observer = new ResizeObserver(() => (this.#boxes = null));

  constructor(canvas, stage) {
    this.#root = canvas.root;
    this.stage = stage;
    this.search = new Search(canvas);
    this.expander = new Expander(canvas);
    this.downloads = new Downloads(canvas);
    const buttons = box(
      "buttons panel",
      iconButton("minus", "Zoom out", "−", () => canvas.zoom(1 / ZOOM_STEP, null, true)),
      iconButton("plus", "Zoom in", "+", () => canvas.zoom(ZOOM_STEP, null, true)),
      iconButton("fit", "Fit to view", "0", () => canvas.fit()),
      iconButton("expand", "Full screen", "F", () => this.toggleFullScreen()),
      this.downloads.button,
    );
    const tools = box("view-tools avoid", this.search.element, buttons, this.downloads.menu);
    stage.append(this.#empty, this.#caption, tools, this.legend);
    stage.append(this.downloads.progress, this.#notice, this.tooltip.element, this.#spoken);
  }

  show({ model, look, theme, settings, player }) {
    const { note } = model.data;
    this.#caption.replaceChildren(span("main", look.caption), span("note", note));
    this.#caption.append(this.expander.element);
    this.legend.replaceChildren(...keyRows(model, look, player.animation, theme).map(legendRow));
    this.downloads.button.hidden = !settings.served;
    this.#typeScale = theme.typeScale;
    const invitation = settings.editor ? "Click anywhere to add a node" : "This graph has no nodes";
    this.#empty.textContent = model.nodes.length ? "" : invitation;
    this.#boxes = null;
    for (const panel of [this.stage, ...this.stage.querySelectorAll(".avoid")]) {
      this.#observer.observe(panel);
    }
  }

  notify(text) {
    this.#notice.textContent = text;
    this.#notice.hidden = false;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => (this.#notice.hidden = true), NOTICE_MS);
  }

  /** For screen readers. */
  announce({ title, lines }) {
    this.#spoken.textContent = [title, ...lines.map(([name, text]) => `${name}: ${text}`)].join(
      ". ",
    );
  }

  toggleFullScreen() {
    if (document.fullscreenElement) document.exitFullscreen();
    else
      this.#root.requestFullscreen?.().catch(() => this.notify("Full screen is not allowed here."));
  }

  /** The boxes that labels keep out of. To measure them in each frame would force a layout. */
  panels() {
    if (this.#boxes) return this.#boxes;
    this.#boxes = [...this.stage.querySelectorAll(".avoid")].map((panel) => ({
      x: panel.offsetLeft,
      y: panel.offsetTop,
      width: panel.offsetWidth,
      height: panel.offsetHeight,
    }));
    return this.#boxes;
  }

  /** `extra` is for what reaches beyond the nodes. */
  margins(extra) {
    const air = BREATHING_ROOM + extra;
    const widthOf = (selector) => this.stage.querySelector(selector)?.offsetWidth ?? 0;
    const palette = this.stage.querySelector(".palette")?.offsetHeight ?? 0;
    return {
      top: Math.max(34 * this.#typeScale, this.#caption.offsetHeight) + air,
      bottom: this.legend.offsetHeight + palette + 8 + air,
      left: widthOf(".edit-tools") + 14 + air,
      right: widthOf(".readout.has-readings") + 14 + air,
    };
  }
}
