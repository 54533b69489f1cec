// Finds a node by id or name, with no need for a mouse.

import { box, element, icon, span } from "../dom.js";

const MOST_MATCHES = 8;

export class Search {
  #canvas;
  #matches = [];
  #active = 0;
  #list = element("div", {
    className: "matches panel",
    id: "matches",
    role: "listbox",
    hidden: true,
  });
  #input = element("input", {
    type: "text",
    placeholder: "Find a node",
    autocomplete: "off",
    spellcheck: false,
    role: "combobox",
    "aria-label": "Find a node",
    "aria-controls": "matches",
    oninput: () => this.#find(),
    onblur: () => this.#close(),
    onkeydown: (event) => this.#key(event),
  });
  element = box(
    "search",
    element("label", { className: "panel" }, icon("search"), this.#input),
    this.#list,
  );

  constructor(canvas) {
    this.#canvas = canvas;
    this.#close();
  }

  focus() {
    this.#input.focus();
  }

  #find() {
    const typed = this.#input.value.trim();
    if (!typed) return this.#show([], false);
    const { model, settings } = this.#canvas;
    const ranked = [[], [], [], []];
    for (const node of model.byDegree) ranked[rank(node, typed)]?.push(node);
    const matches = ranked
      .flat()
      .slice(0, MOST_MATCHES)
      .map((node) => ({
        text: node.name,
        aside: node.name === node.id ? "" : node.id,
        choose: () => this.#canvas.goTo(node.id),
      }));
    if (model.data.note && settings.reportsSelection && !ranked[0].length) {
      const choose = () => this.#canvas.send({ type: "find", text: typed });
      matches.unshift({ text: typed, aside: "search the whole graph", choose });
    }
    this.#active = 0;
    this.#show(matches, true);
  }

  #show(matches, open) {
    this.#matches = matches;
    const options = matches.map((match, place) => {
      const properties = {
        id: `match-${place}`,
        role: "option",
        "aria-selected": place === this.#active,
        onpointerdown: (event) => {
          event.preventDefault();
          this.#choose(match);
        },
      };
      return element("div", properties, span("name", match.text), span("aside", match.aside));
    });
    this.#list.replaceChildren(...(options.length ? options : [box("aside", "No such node")]));
    this.#list.hidden = !open;
    this.#input.setAttribute("aria-expanded", open);
    this.#input.setAttribute("aria-activedescendant", options[this.#active]?.id ?? "");
  }

  #key(event) {
    const count = this.#matches.length;
    const stride = { ArrowDown: 1, ArrowUp: count - 1 }[event.key];
    if (stride !== undefined && count) {
      event.preventDefault();
      this.#active = (this.#active + stride) % count;
      this.#show(this.#matches, true);
    }
    if (event.key === "Enter" && count) this.#choose(this.#matches[this.#active]);
    if (event.key === "Escape") this.#canvas.focus();
  }

  #choose(match) {
    match.choose();
    this.#canvas.focus();
  }

  #close() {
    this.#input.value = "";
    this.#show([], false);
  }
}

/** 0 for the very id, then a whole, leading or inner match in any case; -1 for none. */
function rank({ id, name }, typed) {
  if (id === typed) return 0;
  const wanted = typed.toLowerCase();
  const texts = [id.toLowerCase(), name.toLowerCase()];
  if (texts.includes(wanted)) return 1;
  if (texts.some((text) => text.startsWith(wanted))) return 2;
  return texts.some((text) => text.includes(wanted)) ? 3 : -1;
}
