// Buttons that widen the drawn part of a large graph, or start it again round the selected node.

import { box, element } from "../dom.js";

export class Expander {
  #canvas;
  #expand = this.#button("Show its neighbours", "expand", "Enter, or double-click the node");
  #centre = this.#button("Centre on it", "centre", "Draw only what lies around this node");
  element = box("expander", this.#expand, this.#centre);

  constructor(canvas) {
    this.#canvas = canvas;
  }

  show() {
    const { selectedNodes, model, settings } = this.#canvas;
    const node = selectedNodes.at(-1);
    this.element.hidden = !node || !model.data.note || !settings.served;
    this.#expand.hidden = !node?.hidden;
  }

  #button(text, type, title) {
    const onclick = () => {
      this.#canvas.send({ type, id: this.#canvas.selectedNodes.at(-1).id });
      this.#canvas.focus();
    };
    return element("button", { type: "button", className: "panel", title, onclick }, text);
  }
}
