// The whole vectors behind a line, as strips on one scale. A click on a cell unfolds that number.

import { box, element, span } from "../../canvas/dom.js";
import { counted, heading, largest, scaleKey, short, strip } from "../parts.js";
import { Notation } from "./notation.js";
import { at, ingredients } from "./sheet.js";

const TOTALS = { sum: "sum", mean: "mean", max: "maximum", var: "variance" };

export function ledger(sheet, link, theme, { line, channel, pick }) {
  const parts = ingredients(line).filter((part) => part.value.length === line.value.length);
  const opens = (part) => part.kind === "gathered" && (part === line || !part.symbol);
  const messages = parts.filter(opens).flatMap((part) => [
    ...part.terms.flatMap((term) => (part.weighted ? [term, term.terms[1]] : [term])),
    ...(part.others ? [part.others] : []),
  ]);
  const limit = largest([line, ...parts, ...messages].map(({ value }) => value));
  const names = new Notation(sheet, link, "names");
  const cells = (vector, quantity) => {
    const describe = (place) => sheet.channelName(quantity, place) ?? `channel ${place}`;
    return strip(vector, limit, theme, { marked: channel, describe, pick: (place) => pick(quantity, place) });
  };
  const entry = (className, label, quantity, middle = [], value = quantity.value) =>
    box(`entry ${className}`, box("label", ...label), ...middle, cells(value, quantity), span("figure", short(value[channel])));
  const rows = parts.flatMap((part) => {
    if (opens(part)) return messageRows(part, { names, cells, entry, channel });
    return part === line ? [] : [entry("update", [span("formula", ...names.term(part))], part)];
  });
  if (!opens(line)) rows.push(link.tie(entry("update total", [span("formula", ...names.term(line))], line), sheet.node.ids));
  const title = heading(`All ${counted(line.value.length, "channel")}`, scaleKey(theme.ramps.sign, -limit, limit));
  return box("ledger", title, ...rows);
}

function messageRows(gathered, { names, cells, entry, channel }) {
  const { terms, senders, others, weighted, aggregation } = gathered;
  const rows = terms.map((term, place) => {
    const { name, detail } = senders[place];
    const label = [element("span", { className: "name", title: name }, name), span("aside", detail)];
    if (!weighted) return names.tieSenders(entry("gather", label, term), [senders[place]]);
    const [weight, carried] = term.terms;
    const factor = element("span", { className: "factor", title: weight.title }, `× ${short(at(weight, channel, term.value.length))} =`);
    const middle = [box("carried", cells(carried.value, carried)), factor];
    return names.tieSenders(entry("gather weighted", label, carried, middle, term.value), [senders[place]]);
  });
  const split = weighted ? " weighted" : "";
  if (others) {
    const label = [span("rest", counted(others.count, "other"))];
    rows.push(names.tieSenders(entry(`gather${split}`, label, gathered, [], others.value), [others]));
  }
  return [...rows, entry("aggregate total", [span("name", TOTALS[aggregation])], gathered)];
}
