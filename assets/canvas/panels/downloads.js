// The download menu. The code that makes a file is loaded only when one is asked for.

import { element, iconButton, span } from "../dom.js";

const FORMATS = [
  { text: "Picture", aside: "PNG", maker: "png", ending: ".png" },
  { text: "Vector drawing", aside: "SVG", maker: "svg", ending: ".svg" },
  { text: "Interactive graph", aside: "HTML", maker: "network", ending: ".html" },
  { text: "Animation for slides", aside: "GIF", maker: "gif", ending: ".gif", moves: true },
  {
    text: "Animation with player",
    aside: "HTML",
    maker: "player",
    ending: "-animation.html",
    moves: true,
  },
];
const LONGEST_STEM = 60;
const KEEP_ADDRESS_MS = 60_000;

export class Downloads {
  #canvas;
  #running = null;
  #bar = element("progress", { max: 1, "aria-label": "Progress of the download" });
  button = iconButton("download", "Download", "S", () =>
    this.menu.hidden ? this.open() : this.#close(),
  );
  menu = element("div", {
    className: "downloads panel",
    role: "menu",
    hidden: true,
    onkeydown: (event) => this.#key(event),
  });
  progress = element(
    "div",
    { className: "progress panel", role: "status", hidden: true },
    "Making the file",
    this.#bar,
    element("button", { type: "button", onclick: () => this.cancel() }, "Cancel"),
  );

  constructor(canvas) {
    this.#canvas = canvas;
    this.button.setAttribute("aria-haspopup", "menu");
    // A press must leave the focus in the menu, which closes on losing it.
    this.button.onmousedown = this.menu.onmousedown = (event) => event.preventDefault();
    this.menu.addEventListener("focusout", ({ relatedTarget }) => {
      if (!this.menu.contains(relatedTarget)) this.menu.hidden = true;
    });
  }

  open() {
    if (this.button.hidden) return;
    // A picture taken in the middle of a fade would be hard to read.
    if (this.#canvas.player.timeline?.playing) this.#canvas.player.rest();
    const offered = FORMATS.filter(({ moves }) => !moves || this.#canvas.player.animation);
    this.menu.replaceChildren(...offered.map((format) => this.#item(format)));
    this.menu.hidden = false;
    this.menu.firstChild.focus();
  }

  cancel() {
    this.#running?.abort();
    this.progress.hidden = true;
  }

  #close() {
    this.menu.hidden = true;
    this.#canvas.focus();
  }

  #item(format) {
    const properties = { type: "button", role: "menuitem", onclick: () => this.#download(format) };
    return element("button", properties, format.text, span("aside", format.aside));
  }

  #key(event) {
    const { target, key } = event;
    const action = {
      ArrowDown: () => (target.nextSibling ?? this.menu.firstChild).focus(),
      ArrowUp: () => (target.previousSibling ?? this.menu.lastChild).focus(),
      Escape: () => this.#close(),
    }[key];
    if (action) event.preventDefault();
    action?.();
  }

  async #download({ maker, ending }) {
    this.#close();
    this.cancel();
    const { signal } = (this.#running = new AbortController());
    const name = fileStem(this.#canvas.model.data.name) + ending;
    this.#bar.removeAttribute("value");
    this.progress.hidden = false;
    try {
      const { make } = await import(`../export/${maker}.js`);
      const file = await make(this.#canvas, { signal, report: (done) => (this.#bar.value = done) });
      if (!signal.aborted) save(file, name);
    } catch (error) {
      if (!signal.aborted) this.#canvas.chrome.notify(`No file was made. ${error.message}`);
    }
    if (!signal.aborted) this.progress.hidden = true;
  }
}

function fileStem(name) {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["graph"];
  return words.join("-").slice(0, LONGEST_STEM);
}

function save(file, download) {
  const href = URL.createObjectURL(file);
  element("a", { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_ADDRESS_MS);
}
