// One number of a matrix product or a normalisation, down to its multiplications.

import { box, element, span } from "../../canvas/dom.js";
import { counted, heading, short, stacked } from "../parts.js";
import { Notation, clipped, partAt, signed } from "./notation.js";

export function oneNumber(sheet, link, { quantity, channel, pick }) {
  const names = new Notation(sheet, link, "names");
  const title = heading("One number", span("formula", ...names.expansion(quantity), span("index", `[${channel}]`)));
  const products = quantity.picks[channel].map((input, rank) => {
    const [part, place] = partAt(quantity.terms[0], input);
    const named = sheet.channelName(part, place);
    const label = named ?? `${part === quantity.terms[0] ? "channel" : part.title} ${place}`;
    const value = new Notation(sheet, link, "values", pick).number(part, place);
    const made = stacked([span("weight", signed(quantity.weights[channel][rank])), span("times", "×"), value], clipped(label, 18));
    made.title = `learned weight × ${label}`;
    return made;
  });
  if (quantity.restCount) products.push(stacked([span("rest", signed(quantity.rest[channel]))], counted(quantity.restCount, "other")));
  if (!products.length) products.push(stacked([span("plain", "0")], "every input is zero"));
  const sum = products.flatMap((product, place) => (place ? [span("sign", "+"), product] : [product]));
  const answer = element("strong", { className: "answer" }, short(quantity.value[channel]));
  return box("one-number", title, box("formula", ...sum, span("together", span("sign", "="), answer)));
}
