// Binds an animation's steps to the drawn nodes and edges, and tweens their looks.

import { mix } from "../colour.js";
import { between } from "../geometry.js";
import { ease, lerp } from "../maths.js";
import { otherEnd } from "../model.js";
import { eachStyled, styler } from "../styling.js";

/** A loop of its own is drawn wide enough to carry a tag. */
export const LOOP_LEVEL = 1.8;
const FADE_SECONDS = 0.55;
const TWEENED = ["fill", "ring", "colour", "size", "width", "opacity", "glow", "place"];

export class Cast {
  #members = new Set();
  #resting = new Map();
  #entered = null;
  #changes = [];
  #theme;

  constructor(animation, model, theme) {
    this.#theme = theme;
    this.steps = animation.steps.map((step) => bind(step, model, theme));
    for (const { looks } of this.steps) for (const item of looks.keys()) this.#members.add(item);
    const travellers = [...this.#members].filter((item) =>
      this.steps.some(({ looks }) => looks.get(item)?.place),
    );
    for (const node of travellers) for (const edge of node.edges) this.#members.add(edge);
    this.travels = travellers.length > 0;
    this.movesHulls = travellers.some((node) => node.hulls.length > 0);
    for (const item of [...model.nodes, ...model.edges]) {
      const { opacity, faded } = item.base;
      // What is out of focus has faded already.
      const share = faded ? Math.max(0.6, animation.backdrop) : animation.backdrop;
      item.look = { ...item.base };
      item.look.opacity = opacity * share;
      item.lifted = this.#members.has(item);
      if (item.lifted) this.#resting.set(item, item.look);
    }
  }

  /** Poses the nodes and edges for one moment, and returns what else is to be drawn. */
  motionAt({ index, progress, clock }) {
    const [previous, step] = [this.steps[index - 1], this.steps[index]];
    // Brief steps are frames of one movement, and run into each other at an even pace.
    const fade = Math.min(FADE_SECONDS / step.seconds, step.pulses.length ? 0.3 : 1);
    const blend = fade === 1 ? progress : ease(progress / fade);
    this.#pose(index, blend);
    const { travels, movesHulls } = this;
    return { index, step, previous, progress, blend, clock, travels, movesHulls };
  }

  #pose(index, blend) {
    if (index !== this.#entered) this.#enter(index);
    for (const { item, from, to, look } of this.#changes) {
      if (blend < 1) tween(item, from, to, look, blend, this.#theme);
      item.look = blend < 1 ? look : to;
    }
  }

  /** Gives everything the step's look, and lists what must fade into it. */
  #enter(index) {
    const [before, after] = [this.steps[index - 1]?.looks, this.steps[index].looks];
    [this.#entered, this.#changes] = [index, []];
    for (const [item, resting] of this.#resting) {
      const [from, to] = [before?.get(item) ?? resting, after.get(item) ?? resting];
      item.look = to;
      if (!differ(from, to)) continue;
      this.#changes.push({ item, from, to, look: { ...to, exact: from.exact || to.exact } });
    }
  }
}

function bind(step, model, theme) {
  const looks = new Map();
  const light = (item) => {
    if (!looks.has(item)) looks.set(item, { ...item.base, opacity: 1, faded: false });
    return looks.get(item);
  };
  for (const [style, items] of [
    [step.nodes, model.nodeRows],
    [step.edges, model.edgeRows],
  ]) {
    if (!style) continue;
    const restyle = styler(style, theme);
    eachStyled(style, items, (item, entry) => restyle(light(item), entry));
  }
  const [pulses, flow] = [step.pulses, step.flow].map((arcs) => bindArcs(arcs, model));
  const pins = step.pins.map((pin) => ({ ...pin, node: model.nodeRows[pin.node] }));
  for (const { source, target, edge } of [...pulses, ...flow])
    [source, target, edge].filter(Boolean).forEach(light);
  for (const { node } of pins) light(node);
  return { ...step, looks, pulses, flow, pins };
}

/** Each arc gets a `track`: its edge, or a path of its own. */
function bindArcs(arcs, model) {
  const pairs = new Set(arcs.map(({ source, target }) => `${source} ${target}`));
  return arcs.map((arc) => {
    const [source, target] = [model.nodeRows[arc.source], model.nodeRows[arc.target]];
    const edge = model.edgeRows[arc.edge] ?? edgeBetween(source, target, model.data.directed);
    // Opposite arcs on one line would run through each other, so each keeps to its side.
    const opposed = source !== target && !edge?.bend && pairs.has(`${arc.target} ${arc.source}`);
    const bend = source === target ? LOOP_LEVEL : opposed ? 0.4 : 0;
    const track = edge && !opposed ? edge : { source, target, bend };
    return { ...arc, source, target, edge, track };
  });
}

function edgeBetween(source, target, directed) {
  const [near, far] =
    source.edges.length < target.edges.length ? [source, target] : [target, source];
  return near.edges.find(
    (edge) => otherEnd(edge, near) === far && (!directed || edge.source === source),
  );
}

const differ = (from, to) => TWEENED.some((name) => from[name] !== to[name]);

const shade = (from, to, none, share) => (from === to ? to : mix(from ?? none, to ?? none, share));

/** Spelt out field by field, since it runs for thousands of nodes and edges in a frame. */
function tween(item, from, to, look, share, theme) {
  look.opacity = lerp(from.opacity, to.opacity, share);
  look.glow = lerp(from.glow, to.glow, share);
  if (item.source) {
    look.width = lerp(from.width, to.width, share);
    look.colour = shade(from.colour, to.colour, theme.line, share);
    return;
  }
  look.size = lerp(from.size, to.size, share);
  look.fill = shade(from.fill, to.fill, theme.blank, share);
  look.ring = shade(from.ring, to.ring, theme.paper, share);
  if (from.place !== to.place) look.place = between(from.place ?? item, to.place ?? item, share);
}
