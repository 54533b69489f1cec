// A power of the adjacency matrix. Pointing at an entry spells out the walks that it counts.

import { onRamp } from "../../canvas/colour.js";
import { box, element, span } from "../../canvas/dom.js";
import { Grid } from "../grid.js";
import { clipped } from "../node/notation.js";
import { counted, heading, largest, loudest, tabs } from "../parts.js";

const POWERS = ["A", "A²", "A³", "A⁴"];
const MOST_LISTED = 8;
const MOST_LIT = 300;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export class Panel {
  root = box("walks-panel");
  #listing = box("listing");
  #length = null;

  constructor({ nodes, powers, places, arcs }, theme, link) {
    Object.assign(this, { nodes, powers, theme, link });
    this.names = new Map(places.map(({ name, ids }) => [ids[0], name]));
    const ends = arcs.map((pair) => pair.map((place) => places[place].ids[0]));
    this.senders = Map.groupBy(ends, ([, to]) => to);
    this.receivers = Map.groupBy(ends, ([from]) => from);
    this.root.style.setProperty("--nodes", nodes.length);
    this.showStep(0);
  }

  showStep(step) {
    if (step + 1 === this.#length || !this.powers[step]) return;
    this.#length = step + 1;
    const counts = this.powers[step];
    const most = largest(counts);
    const label = ({ name, ids }) => this.link.tie(element("span", { className: "name", title: name }, name), ids);
    this.grid = new Grid(counts, {
      colourOf: (count) => (count ? onRamp(this.theme.ramps.amount, 0.15 + (0.85 * count) / most) : this.theme.ramps.amount[0]),
      textOf: (count) => (count ? compact.format(count) : ""),
      rowLabels: this.nodes.map(label),
      columnLabels: this.nodes.map(label),
      onPoint: (row, column) => this.link.light(...this.#explain(row, column)),
    });
    this.grid.root.classList.toggle("long-names", this.nodes.some(({ name }) => name.length > 4));
    const remark = span("remark", `Walks of exactly ${counted(this.#length, "step")}, from column to row`);
    const controls = box("controls", tabs("Power", POWERS, step, (place) => this.link.seek(place)), remark);
    this.root.replaceChildren(controls, box("body", this.grid.root, this.#listing));
    this.#explain(0, loudest(counts[0]));
  }

  /** Lists an entry's walks, and returns the nodes and arcs on them. */
  #explain(row, column) {
    const [to, from] = [this.nodes[row], this.nodes[column]];
    const count = this.powers[this.#length - 1][row][column];
    const walks = this.#walks(from.ids[0], to.ids[0]);
    const arcsOf = (walk) => walk.slice(1).map((next, place) => [walk[place], next]);
    const lines = walks.slice(0, MOST_LISTED).map((walk) => {
      const text = walk.map((id) => clipped(this.names.get(id), 12)).join(" → ");
      return this.link.tie(span("walk", text), walk, arcsOf(walk));
    });
    const more = lines.length && count > lines.length && span("rest", `and ${(count - lines.length).toLocaleString("en")} more`);
    this.grid.mark(row, column);
    this.#listing.replaceChildren(heading(`${counted(count, "walk")} from ${from.name} to ${to.name}`), box("walks", ...lines, more));
    return [[from.ids[0], to.ids[0]], walks.flatMap(arcsOf)];
  }

  #walks(from, to) {
    // By the steps left, the nodes from which the end can still be reached.
    const hopeful = [new Set([to])];
    while (hopeful.length < this.#length) {
      hopeful.push(new Set([...hopeful.at(-1)].flatMap((id) => (this.senders.get(id) ?? []).map(([sender]) => sender))));
    }
    let walks = [[from]];
    for (const allowed of hopeful.reverse()) {
      const onwards = (walk) => (this.receivers.get(walk.at(-1)) ?? []).filter(([, next]) => allowed.has(next));
      walks = walks.flatMap((walk) => onwards(walk).map(([, next]) => [...walk, next])).slice(0, MOST_LIT);
    }
    return walks;
  }
}
