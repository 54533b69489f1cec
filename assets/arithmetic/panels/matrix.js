// A round of messages as matrix products. Pointing at an entry shows the row and column behind it.

import { heat } from "../../canvas/colour.js";
import { box, element, span } from "../../canvas/dom.js";
import { Grid } from "../grid.js";
import { clipped, signed } from "../node/notation.js";
import { counted, largest, loudest, scaleKey, short, stacked, tabs } from "../parts.js";

export class Panel {
  root = box("matrix-panel");
  #sum = box("formula worked");
  #shown = null;

  constructor({ layers }, theme, link) {
    Object.assign(this, { layers, theme, link });
    this.showStep(0);
  }

  showStep(step) {
    if (step === this.#shown || !this.layers[step]) return;
    this.#shown = step;
    const { nodes, products, remark } = this.layers[step];
    this.nodes = nodes;
    const across = products.map(({ factors, result }) => [...factors, result].reduce((sum, { values }) => sum + values[0].length, 0));
    this.root.style.setProperty("--across", Math.max(...across, 2 * nodes.length + 4));
    this.root.style.setProperty("--down", 2 * Math.max(nodes.length, 8));
    this.products = products.map((product) => this.#product(product));
    const titles = this.layers.map(({ title }) => title);
    const chooser = tabs("Layer", titles, step, (place) => this.link.seek(place));
    const rows = this.products.map(({ root }) => root);
    this.root.replaceChildren(box("controls", chooser, span("remark", remark)), box("body", ...rows), this.#sum);
    const spreading = this.products.find(({ factors }) => factors[0].symbol === "Â");
    this.#explain(spreading, 0, loudest(spreading.result.values[0]), false);
  }

  #product(data) {
    const product = { ...data };
    const [left, right] = data.factors;
    const strongest = () => loudest(data.result.values[product.row ?? 0]);
    const figures = [
      this.#figure(left, true, (row, inner) => this.#explain(product, row, product.column ?? strongest(), true, inner)),
      this.#figure(right, false, (inner, column) => this.#explain(product, product.row ?? 0, column, true, inner)),
      this.#figure(data.result, false, (row, column) => this.#explain(product, row, column, true)),
    ];
    product.grids = figures.map(({ grid }) => grid);
    product.root = box("product", figures[0].root, span("operation", "·"), figures[1].root, span("operation", "="), figures[2].root);
    return product;
  }

  #figure({ symbol, title, values, rowLabels, hiddenColumns }, labelled, onPoint) {
    const limit = largest(values);
    const label = ({ name, ids }) => this.link.tie(element("span", { className: "name", title: name }, name), ids);
    const grid = new Grid(values, {
      colourOf: (value) => heat(this.theme, value, limit),
      rowLabels: labelled && !rowLabels ? this.nodes.map(label) : null,
      onPoint,
    });
    const more = hiddenColumns ? `${values[0].length} of ${(values[0].length + hiddenColumns).toLocaleString("en")} columns` : "";
    const caption = element("figcaption", { title: more }, span("letter", symbol), span("aside", title));
    const foot = box("foot", scaleKey(this.theme.ramps.sign, null, limit), span("key", more));
    return { grid, root: element("figure", {}, caption, grid.root, foot) };
  }

  #explain(product, row, column, pointed, inner = null) {
    const { factors: [left, right], result, rest, restCounts, grids } = Object.assign(product, { row, column });
    for (const other of this.products) for (const grid of other.grids) grid.mark(null, null);
    grids[0].mark(row, null);
    grids[1].mark(null, column);
    grids[2].mark(row, column);
    const used = left.values[row].flatMap((value, place) => (value ? [place] : []));
    const terms = used.map((place) => {
      const [weight, value] = [left.values[row][place], right.values[place][column]];
      const above = [span("plain", signed(weight)), span("times", "×"), span("plain", signed(value))];
      const made = stacked(above, clipped(left.columnLabels?.[place] ?? this.nodes[place].name, 14));
      made.classList.toggle("chosen", place === inner);
      return made;
    });
    if (restCounts[row]) terms.push(stacked([span("rest", signed(rest[row][column]))], counted(restCounts[row], "other")));
    const answer = element("strong", { className: "answer" }, short(result.values[row][column]));
    const place = `${clipped(this.nodes[row].name, 14)}, ${clipped(result.columnLabels[column], 16)}`;
    const sum = terms.flatMap((term, rank) => [span("sign", rank ? "+" : "="), term]);
    this.#sum.replaceChildren(stacked([answer], place), ...sum);
    if (!pointed) return;
    const senders = left.columnLabels ? [] : used.filter((one) => (inner ?? one) === one).map((one) => this.nodes[one].ids[0]);
    const [receiver] = this.nodes[row].ids;
    this.link.light([receiver, ...senders], senders.map((sender) => [sender, receiver]));
  }
}
