// The whole vectors behind a line, as strips. A click on a cell unfolds that number.

import { box, element, span } from "../../canvas/dom.js";
import { counted, heading, largest, scaleKey, short, strip } from "../parts.js";
import { Notation } from "./notation.js";
import { at, ingredients } from "./sheet.js";

const TOTALS = { sum: "sum", mean: "mean", max: "maximum", var: "variance" };

export function ledger(sheet, link, theme, { line, channel, pick }) {
  const parts = ingredients(line).filter((part) => part.value.length === line.value.length);
  const opens = (part) => part.kind === "gathered" && (part === line || !part.symbol);
  const gatherings = parts.filter(opens);
  const messages = gatherings.flatMap(({ terms, others }) => (others ? [...terms, others] : terms));
  const carried = gatherings.flatMap(({ terms, weighted }) => (weighted ? terms.map((term) => term.terms[1]) : []));
  const reach = (quantities) => largest(quantities.map(({ value }) => value));
  // On one scale, a hub's small coefficients would leave everything after them blank.
  const apart = carried.length > 0 && reach(carried) > 3 * reach([line, ...parts, ...messages]);
  const limit = reach([line, ...parts, ...messages, ...(apart ? [] : carried)]);
  const names = new Notation(sheet, link, "names");
  const cells = (vector, quantity, scale = limit) => {
    const describe = (place) => sheet.channelName(quantity, place) ?? `channel ${place}`;
    return strip(vector, scale, theme, { marked: channel, describe, pick: (place) => pick(quantity, place) });
  };
  const unweighed = (quantity) => cells(quantity.value, quantity, apart ? reach(carried) : limit);
  const entry = (className, label, quantity, middle = [], value = quantity.value) =>
    box(`entry ${className}`, box("label", ...label), ...middle, cells(value, quantity), span("figure", short(value[channel])));
  const rows = parts.flatMap((part) => {
    if (opens(part)) return messageRows(part, { names, unweighed, entry, channel });
    return part === line ? [] : [entry("update", [span("formula", ...names.term(part))], part)];
  });
  if (!opens(line)) rows.push(link.tie(entry("update total", [span("formula", ...names.term(line))], line), sheet.node.ids));
  const keys = (apart ? [reach(carried), limit] : [limit]).map((end) => scaleKey(theme.ramps.sign, -end, end));
  const title = heading(`All ${counted(line.value.length, "channel")}`, ...keys);
  return box("ledger", title, ...rows);
}

function messageRows(gathered, { names, unweighed, entry, channel }) {
  const { terms, senders, others, weighted, aggregation } = gathered;
  const rows = terms.map((term, place) => {
    const { name, detail } = senders[place];
    const label = [element("span", { className: "name", title: name }, name), span("aside", detail)];
    if (!weighted) return names.tieSenders(entry("gather", label, term), [senders[place]]);
    const [weight, carried] = term.terms;
    const factor = element("span", { className: "factor", title: weight.title }, `× ${short(at(weight, channel, term.value.length))} =`);
    const middle = [box("carried", unweighed(carried)), factor];
    return names.tieSenders(entry("gather weighted", label, carried, middle, term.value), [senders[place]]);
  });
  const split = weighted ? " weighted" : "";
  if (others) {
    const label = [span("rest", counted(others.count, "other"))];
    rows.push(names.tieSenders(entry(`gather${split}`, label, gathered, [], others.value), [others]));
  }
  return [...rows, entry("aggregate total", [span("name", TOTALS[aggregation])], gathered)];
}
