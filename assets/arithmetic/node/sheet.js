// One layer's quantities, and the lines into which they fall.

import { loudest } from "../parts.js";

export class Sheet {
  constructor({ title, node, quantities, output, gatherings, channels, remark }, everyone) {
    Object.assign(this, { title, node, channels, remark, everyone });
    this.quantities = quantities.map((one) => ({ ...one }));
    for (const one of this.quantities) one.terms = one.terms.map((place) => this.quantities[place]);
    this.output = this.quantities[output];
    this.gatherings = gatherings.map((place) => this.quantities[place]);
  }

  /** The named quantities. Of those inside messages, only one sender's are listed. */
  lines(sender) {
    const named = this.quantities.filter((one) => one.symbol && one.kind !== "given");
    const key = (sender ?? named.find((one) => one.sender)?.sender)?.key;
    return named.filter((one) => !one.sender || one.sender.key === key);
  }

  /** The line on which a quantity is worked out or, if it is only given, first used. */
  lineOf(quantity) {
    if (quantity.symbol && quantity.kind !== "given") return quantity;
    return this.lineOf(this.quantities.find((one) => one.terms.includes(quantity)));
  }

  /** The line with which to begin: the one that gathers messages. */
  opening(gathering = 0) {
    return this.lineOf(this.gatherings[gathering] ?? this.output);
  }

  tellingChannel(line) {
    const { value } = line;
    return this.#givesOutputs(line) ? value.indexOf(Math.max(...value)) : loudest(value);
  }

  /** The user's own name for a channel, where there is one. */
  channelName(quantity, channel) {
    const names = this.channels[kindOfChannels(quantity)];
    if (names) return names[channel];
    const { outputs } = this.channels;
    return this.#givesOutputs(this.lineOf(quantity)) && quantity.value.length === outputs.length ? outputs[channel] : null;
  }

  #givesOutputs(line) {
    return Boolean(this.channels.outputs) && (line === this.output || line.title === "scores");
  }
}

/** Features keep their names through sums and products, but not through a matrix. */
function kindOfChannels({ kind, title, terms }) {
  if (kind === "given") return title.endsWith("features") ? title : null;
  return ["sum", "product", "gathered"].includes(kind) ? terms.map(kindOfChannels).find(Boolean) : null;
}

export const at = ({ value }, channel, width) => value[Math.floor((channel * value.length) / width)];

/** The vectors that a line combines channel by channel, down to maps, aggregates and names. */
export function ingredients(quantity, top = true) {
  const opens = ["sum", "applied", "rescaled"].includes(quantity.kind) && (top || !quantity.symbol);
  return opens ? quantity.terms.flatMap((term) => ingredients(term, false)) : [quantity];
}

/** The first matrix product on a line, if there is one. */
export function firstMap(quantity, top = true) {
  if (quantity.symbol && !top) return null;
  if (quantity.kind === "mapped") return quantity;
  if (quantity.kind === "joined") return null;
  return quantity.terms.map((term) => firstMap(term, false)).find(Boolean) ?? null;
}
