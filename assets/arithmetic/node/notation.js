// Writes a quantity as a formula: in symbols, under the nodes' names, or in one channel's values.

import { element, span } from "../../canvas/dom.js";
import { counted, short } from "../parts.js";

const LONGEST_NAME = 9;
const SYMBOL = /^(.+?)(?:\^([^_]+))?(?:_(.+))?$/u;

export const clipped = (name, most = LONGEST_NAME) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);

const sign = (text) => span("sign", text);
const word = (text) => span("word", text);
const bracketed = (parts, [open, close] = "()") => [span("bracket", open), ...parts, span("bracket", close)];
const parted = (lists, between) => lists.flatMap((list, place) => (place ? [between(place), ...list] : list));

export class Notation {
  /** `level` is "symbols", "names" or "values". `pick` is called with a number that is clicked. */
  constructor(sheet, link, level, pick = null) {
    Object.assign(this, { sheet, link, level, pick });
  }

  /** What a quantity is made of. `senders` are those for whom j stands. */
  expansion(quantity, channel = 0, senders = this.#sendersOf(quantity)) {
    const write = (term, place = channel) =>
      this.term(term, Math.floor((place * term.value.length) / quantity.value.length), senders);
    const { kind, terms } = quantity;
    const tight = (term) => (isLoose(term, this.level) ? bracketed(write(term)) : write(term));
    switch (kind) {
      case "sum":
        return parted(terms.map((term) => write(term)), (place) => sign(quantity.signs[place] < 0 ? "−" : "+"));
      case "product":
        return [span("together", ...parted(terms.map(tight), () => this.#times(quantity)))];
      case "applied":
      case "rescaled":
        return [word(quantity.function), ...bracketed(unbracketed(write(terms[0])))];
      case "gathered":
        return this.#gathered(quantity, channel);
      case "joined":
        if (this.level === "values") return this.term(...partAt(quantity, channel), senders);
        return bracketed(parted(terms.map((term) => write(term)), () => sign("‖")), "[]");
    }
    if (this.level === "values") return [this.number(quantity, channel)];
    if (kind === "opaque") return [word("update"), ...bracketed(parted(terms.map((term) => write(term)), comma))];
    if (/^[a-z]{3,}/.test(quantity.matrix)) return [word(quantity.matrix), ...bracketed(write(terms[0]))];
    return [span("together", this.symbol(quantity.matrix, "learned matrix", senders), ...tight(terms[0]))];
  }

  /** A quantity as it stands inside another. */
  term(quantity, channel = 0, senders = this.#sendersOf(quantity)) {
    if (!quantity.symbol) return this.expansion(quantity, channel, senders);
    if (this.level === "values") return [this.number(quantity, channel)];
    return [this.symbol(quantity.symbol, quantity.title, senders)];
  }

  symbol(text, title, senders) {
    if (text === "1/n") return element("span", { className: "fraction small", title }, word("1"), span("letter", "n"));
    const [, letter, above, below = ""] = SYMBOL.exec(text);
    const owned = /^[ijer]{1,2}$/.test(below) && (below === "i" || senders.length > 0);
    const spelled = owned && this.level !== "symbols";
    const lower = spelled ? this.#spell(below, senders[0]) : below;
    const style = spelled ? "own" : /^[a-z]{1,2}$/.test(below) ? "" : "upright";
    const scripts = [
      above && element("sup", { className: /^[a-z]$/.test(above) ? "" : "upright" }, above),
      lower && element("sub", { className: style }, lower),
    ];
    const face = span(/^[A-Za-zα-ω]′*$/u.test(letter) ? "letter" : "word", letter);
    const made = element("span", { className: "symbol", title }, face);
    if (above || lower) made.append(span(above && lower ? "scripts" : "script", ...scripts));
    if (owned) return below === "i" ? this.link.tie(made, this.sheet.node.ids) : this.tieSenders(made, senders);
    return /^u′?$/u.test(letter) ? this.link.tie(made, this.sheet.everyone) : made;
  }

  #spell(letters, sender) {
    const names = { i: this.sheet.node.name, r: sender?.relation || "edge", e: sender?.to?.name };
    if (sender) names[sender.letter] = sender.name;
    const spelled = [...letters].map((letter) => clipped(names[letter]));
    // A long name for the receiver would double every coefficient, and is on the left already.
    return (spelled[0].length > 3 ? spelled.slice(-1) : spelled).join(",");
  }

  number(quantity, channel) {
    const value = quantity.value[channel];
    const made = element("button", { type: "button", className: "number", title: quantity.title }, signed(value));
    made.onclick = () => this.pick(quantity, channel);
    made.quantity = quantity;
    return quantity.sender ? this.tieSenders(made, [quantity.sender]) : made;
  }

  tieSenders(made, senders) {
    const arcs = senders.flatMap((sender) => arcsOf(sender, sender.to ?? this.sheet.node));
    return this.link.tie(made, senders.flatMap(({ ids }) => ids), arcs);
  }

  #sendersOf(quantity) {
    return quantity.sender ? [quantity.sender] : [];
  }

  #times({ terms }) {
    if (this.level === "values") return span("times", "×");
    const [first, second] = terms.map(({ value }) => value.length);
    return first !== second || first === 1 ? span("thin") : span("times", "⊙");
  }

  #gathered(quantity, channel) {
    const { aggregation, terms, senders, others } = quantity;
    const everyone = others ? [...senders, others] : senders;
    const adds = ["sum", "mean"].includes(aggregation);
    if (this.level === "symbols") {
      const operator = span("operator", adds ? span("big", "∑") : word(aggregation), span("under", quantity.letter));
      const message = terms.length ? this.term(terms[0], 0, everyone) : [this.symbol("m_j", "a message", [])];
      return [span("together", this.tieSenders(operator, everyone), ...message)];
    }
    if (!terms.length) return [element("span", { className: "rest", title: "no message arrives" }, "0")];
    const listed = terms.map((term, place) => [
      this.tieSenders(span("message", ...this.term(term, channel, [senders[place]])), [senders[place]]),
    ]);
    if (aggregation === "var" && this.level === "values") return this.#moments(quantity, channel);
    if (others) listed.push([this.#others(others, others.value[channel])]);
    return adds ? parted(listed, () => sign("+")) : [word(aggregation), ...bracketed(parted(listed, comma))];
  }

  /** The mean of the squares, less the square of the mean. */
  #moments({ terms, others }, channel) {
    const count = String(terms.length + (others?.count ?? 0));
    const mean = (power, rest) => {
      const listed = terms.map((term) => [span("together", this.number(term, channel), power && element("sup", {}, power))]);
      if (others) listed.push([this.#others(others, rest[channel])]);
      return [...bracketed(parted(listed, () => sign("+"))), span("times", "/"), word(count)];
    };
    const squared = span("together", ")", element("sup", {}, "2"));
    return [...mean("2", others?.squares), sign("−"), span("bracket", "("), ...mean("", others?.value), squared];
  }

  #others(others, value) {
    const label = counted(others.count, "other");
    const made = element("span", { className: "rest", title: label }, this.level === "values" ? signed(value) : label);
    return this.tieSenders(made, [others]);
  }
}

export const signed = (value) => (value < 0 ? `(${short(value)})` : short(value));

/** A hyperedge has no one place for an arc to end at. */
const arcsOf = (sender, { ids }) => (ids.length === 1 ? sender.ids.map((from) => [from, ids[0]]) : []);

/** A negative number needs no brackets of its own where it stands alone in a function's. */
function unbracketed(parts) {
  if (parts.length === 1 && parts[0].matches(".number")) parts[0].textContent = parts[0].textContent.replace(/[()]/g, "");
  return parts;
}

const comma = () => span("comma", ",");

const isLoose = ({ kind, symbol, terms }, level) =>
  !symbol && ((kind === "sum" && terms.length > 1) || (kind === "gathered" && level !== "symbols"));

/** The part of a joined vector that holds a channel, and the channel's place in it. */
export function partAt(quantity, channel) {
  if (quantity.kind !== "joined") return [quantity, channel];
  for (const part of quantity.terms) {
    if (channel < part.value.length) return part.symbol ? [part, channel] : partAt(part, channel);
    channel -= part.value.length;
  }
}
