// Ties the panel to the canvas through events on the window, so that the server is never asked.

const send = (name, detail) => window.dispatchEvent(new CustomEvent(`hopscope:${name}`, { detail }));

export class Link {
  #root;
  #parts = new WeakMap();
  #onStep = null;
  #step = null;
  /** While the user points at something, the animation must not turn the page under them. */
  #held = false;
  #closer = new AbortController();

  constructor(root) {
    this.#root = root;
    const { signal } = this.#closer;
    window.addEventListener("hopscope:step", ({ detail }) => this.#stepped(detail.index), { signal });
    window.addEventListener("hopscope:hover", ({ detail }) => this.#hovered(detail), { signal });
    for (const name of ["pointerover", "focusin"]) root.addEventListener(name, (event) => this.#point(event.target));
    for (const name of ["pointerleave", "focusout"]) root.addEventListener(name, () => this.#point(null));
  }

  /** Calls back with the canvas's step, now and whenever it changes. */
  follow(onStep) {
    [this.#onStep, this.#step, this.#held] = [onStep, null, false];
    send("ask", {});
  }

  seek(index) {
    this.#held = false;
    send("seek", { index });
  }

  pause() {
    this.#step = null;
    send("seek", { index: null });
  }

  /** Says which part of the graph an element stands for. */
  tie(made, nodes, arcs = []) {
    this.#parts.set(made, { nodes, arcs });
    made.classList.add("tied");
    return made;
  }

  /** For a drawing that works out by itself what the pointer is over. */
  light(nodes, arcs = []) {
    send("light", { nodes, arcs });
  }

  close() {
    this.#closer.abort();
  }

  #stepped(index) {
    if (this.#held) this.#step = index;
    else this.#onStep?.(index);
  }

  #point(target) {
    this.#held = Boolean(target?.closest(".tied, .cell"));
    const missed = this.#step;
    if (!this.#held && missed !== null) {
      this.#step = null;
      this.#onStep(missed);
    }
    // A matrix lights the graph by itself.
    if (target?.matches(".cell")) return this.#mark(() => false);
    const part = this.#parts.get(target?.closest(".tied"));
    this.light(part?.nodes ?? [], part?.arcs ?? []);
    const single = part?.nodes.length === 1 ? part.nodes[0] : null;
    this.#mark((other) => other === part || (other.nodes.length === 1 && other.nodes[0] === single));
  }

  #hovered({ node, edge }) {
    const onEdge = ([from, to]) => from !== to && edge.includes(from) && edge.includes(to);
    this.#mark(({ nodes, arcs }) => (edge ? arcs.some(onEdge) : nodes.includes(node)));
  }

  #mark(isLit) {
    for (const made of this.#root.querySelectorAll(".tied")) {
      made.classList.toggle("lit", isLit(this.#parts.get(made)));
    }
  }
}
