import { box, span } from "../dom.js";
import { clamp, formatNumber } from "../maths.js";
import { sourcesOf } from "../styling.js";
import { swatch } from "./legend.js";

const MOST_MEMBERS = 8;

export class Tooltip {
  element = Object.assign(box("tooltip panel"), { hidden: true });

  /** `lines` are [name, text] pairs, each with an optional swatch. */
  show({ title, lines }, { x, y }) {
    const { element } = this;
    const rows = lines.map(([name, text, mark]) => [span("name", name), span("value", mark, text)]);
    element.replaceChildren(
      box("title", title),
      ...(rows.length ? [box("lines", ...rows.flat())] : []),
    );
    element.hidden = false;
    const { clientWidth, clientHeight } = element.parentElement;
    const fits = x + 16 + element.offsetWidth < clientWidth;
    element.style.left = `${Math.max(4, fits ? x + 16 : x - 16 - element.offsetWidth)}px`;
    element.style.top = `${clamp(y + 14, 4, clientHeight - element.offsetHeight - 4)}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}

export function describe({ node, edge, hull }, { model, look, settings }) {
  if (node) return describeNode(node, model.data, look, settings);
  if (edge) return describeEdge(edge, model.data, look);
  const names = hull.nodes.slice(0, MOST_MEMBERS).map((member) => member.name);
  if (hull.nodes.length > MOST_MEMBERS) names.push("…");
  return { title: hull.id, lines: [[`${hull.nodes.length} members`, names.join(", ")]] };
}

function describeNode(node, data, look, settings) {
  const degree = data.note ? data.degrees[node.row] : node.edges.length;
  const lines = [
    node.name !== node.id && ["Id", node.id],
    ...colourLines(node.look),
    ...detailLines(look.nodeDetails, node.row),
    (degree || !node.hulls.length) && ["Degree", String(degree)],
    node.hulls.length && ["Hyperedges", String(node.hulls.length)],
    node.hidden && ["Edges not drawn", `${node.hidden}${settings.served ? ", double-click" : ""}`],
    node.holder && settings.opens && ["Holds a graph", "double-click to open"],
  ];
  return { title: node.name, lines: distinct(lines) };
}

function describeEdge({ source, target, row, look: edgeLook }, data, look) {
  const [type, weight] = [data.types?.classes[data.types.values[row]], data.weights?.[row]];
  const lines = [
    type && [data.types.title, type],
    typeof weight === "number" && ["Weight", formatNumber(weight, 6)],
    ...colourLines(edgeLook),
    ...detailLines(look.edgeDetails, row),
  ];
  const name = (node) => (data.molecular ? `${node.name} ${node.id}` : node.name);
  const title = `${name(source)} ${data.directed ? "→" : "–"} ${name(target)}`;
  return { title, lines: distinct(lines) };
}

function colourLines(look) {
  return Object.entries(sourcesOf(look)).map(([channel, [colouring, entry]]) => {
    const value = colouring.values[entry];
    if (look[channel] === null) return [colouring.title, colouring.missing ?? "none"];
    const mark = swatch(
      channel === "colour" ? "line" : channel,
      look[channel],
      colouring.classes && value,
    );
    return [colouring.title, colouring.classes?.[value] ?? formatNumber(value), mark];
  });
}

function detailLines(details, row) {
  return details.map(({ name, values }) => {
    const value = typeof values[row] === "number" ? formatNumber(values[row]) : values[row];
    return value && [name, value];
  });
}

const distinct = (lines) =>
  lines
    .filter(Boolean)
    .filter(([name], place, all) => all.findIndex(([one]) => one === name) === place);
