// Links the canvas to other components on the page, through events on `window` and with no rerun.

import { otherEnd } from "./model.js";
import { LOOP_LEVEL } from "./player/cast.js";

export function broadcast(name, detail) {
  window.dispatchEvent(new CustomEvent(`hopscope:${name}`, { detail }));
}

export function broadcastHover(hit) {
  const edge = hit?.edge ? [hit.edge.source.id, hit.edge.target.id] : null;
  broadcast("hover", { node: hit?.node?.id ?? null, edge });
}

export class Linking {
  wanted = { nodes: [], arcs: [] };
  #ending = new AbortController();

  constructor(canvas) {
    const obey = (name, act) => {
      const handle = ({ detail }) => {
        act(detail, canvas.player.timeline);
        if (canvas.model) canvas.redraw();
      };
      window.addEventListener(`hopscope:${name}`, handle, { signal: this.#ending.signal });
    };
    obey("light", ({ nodes = [], arcs = [] }) => (this.wanted = { nodes, arcs }));
    obey("ask", (_, line) => line && broadcast("step", { index: line.index }));
    obey("seek", ({ index }, line) => (index === null ? line?.pause() : line?.restAt(index)));
  }

  /** The nodes that another component points at, and a track for each of its arcs. */
  lit({ byId }) {
    const nodes = this.wanted.nodes.map((id) => byId.get(id)).filter(Boolean);
    const ends = this.wanted.arcs.map((ids) => ids.map((id) => byId.get(id)));
    return { nodes, arcs: ends.filter((pair) => pair.every(Boolean)).map(trackOf) };
  }

  end() {
    this.#ending.abort();
  }
}

function trackOf([source, target]) {
  const joining = source.edges.filter((edge) => otherEnd(edge, source) === target);
  const edge = joining.find((one) => one.source === source) ?? joining[0];
  if (!edge) return { source, target, bend: source === target ? LOOP_LEVEL : 0 };
  return { source, target, bend: edge.source === source ? edge.bend : -edge.bend };
}
