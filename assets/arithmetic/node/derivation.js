// A layer's lines. The open one unfolds from symbols to names, to values, to the result.

import { box, element, span } from "../../canvas/dom.js";
import { counted, short } from "../parts.js";
import { Notation } from "./notation.js";

export const LEVELS = ["Symbols", "Names", "Values", "Result"];
const MOST_POWERS = 4;

export function derivation(sheet, link, { line, channel, depth, pick, open }) {
  const lines = sheet.lines(line.sender).map((one) => {
    const symbols = new Notation(sheet, link, "symbols");
    const first = row("symbols", symbols.term(one), symbols.expansion(one), span("meaning", one.title));
    if (one === line) return box("line open", ...first, ...unfolded(sheet, link, line, channel, pick).slice(0, depth).flat());
    const properties = { className: "line", role: "button", tabIndex: 0, title: "Unfold this line" };
    const onkeydown = (event) => event.key === "Enter" && open(one);
    return element("div", { ...properties, onclick: () => open(one), onkeydown }, ...first);
  });
  return box("derivation", ...lines);
}

function unfolded(sheet, link, line, channel, pick) {
  const [names, values] = ["names", "values"].map((level) => new Notation(sheet, link, level, pick));
  const index = element("span", { className: "index", title: "one channel of the vector" }, `[${channel}]`);
  const left = () => [...names.term(line), index.cloneNode(true)];
  const named = row("names", names.term(line), names.expansion(line));
  return [
    named.some((part) => part.querySelector(".own, .rest")) ? named : [],
    row("values", left(), values.expansion(line, channel)),
    row("result", [], result(sheet, link, line, channel)),
  ];
}

function result(sheet, link, line, channel) {
  const parts = [];
  if (line.function === "softmax") parts.push(softmax(line.terms[0].value, channel), span("sign", "="));
  else if (line.kind === "applied") {
    const inside = short(line.terms[0].value[channel]);
    parts.push(span("word", line.function), span("bracket", "("), span("plain", inside), span("bracket", ")"), span("sign", "="));
  }
  const answer = element("strong", { className: "answer" }, short(line.value[channel]));
  const winner = line.winners?.[channel];
  const remark = winner ? `won by ${winner.name}` : line === sheet.output ? sheet.remark : "";
  return [...parts, link.tie(answer, (winner ?? sheet.node).ids), span("meaning", remark)];
}

function softmax(scores, channel) {
  const power = (score) => span("together", span("letter", "e"), element("sup", {}, short(score)));
  const ranked = scores.toSorted((one, other) => other - one);
  const shown = scores.length > MOST_POWERS ? ranked.slice(0, MOST_POWERS - 1) : scores;
  const below = shown.flatMap((score, place) => (place ? [span("sign", "+"), power(score)] : [power(score)]));
  if (shown !== scores) below.push(span("sign", "+"), span("rest", counted(scores.length - shown.length, "other")));
  return span("fraction", power(scores[channel]), span("together", ...below));
}

function row(level, left, right, meaning) {
  return [box(`left ${level}`, ...left), box(`equals ${level}`, "="), box(`formula ${level}`, ...right, meaning)];
}
