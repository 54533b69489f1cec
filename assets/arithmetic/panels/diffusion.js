// One node's state through time, and the parts of its rate of change, at the slider's time.

import { box, element, span } from "../../canvas/dom.js";
import { drawn, heading, largest, scaleKey, short, strip } from "../parts.js";

const HUES = ["#2b7bd0", "#d9541e", "#12a57c", "#d679b0"];

export class Panel {
  root = box("diffusion-panel");
  #strips = box("body");
  #clock = span("clock");
  #cursors = [];

  constructor(data, theme, link) {
    const { times, frames, channel, states, forces, node } = data;
    Object.assign(this, { data, theme, link });
    this.slider = element("input", { type: "range", min: 0, max: frames.length - 1, "aria-label": "Time" });
    this.slider.oninput = () => link.seek(this.slider.valueAsNumber);
    const halfway = times.slice(1).map((time, place) => (time + times[place]) / 2);
    const inChannel = (rows) => rows.map((row) => row[channel]);
    this.root.append(
      heading(`State of ${node.name}, channel ${channel}`, this.#clock),
      this.#chart(times, [[inChannel(states), "var(--ink)"]]),
      heading("What changes it"),
      this.#chart(halfway, forces.map(({ values }, place) => [inChannel(values), HUES[place]])),
      box("slider", this.slider),
      this.#strips,
    );
    this.showStep(0);
  }

  showStep(step) {
    const { times, frames, channel, states, forces, node, neighbours } = this.data;
    const frame = frames[step];
    if (frame === undefined) return;
    this.slider.value = step;
    this.#clock.textContent = `t = ${short(times[frame])}`;
    for (const cursor of this.#cursors) cursor.style.left = `${(100 * times[frame]) / times.at(-1)}%`;
    const now = forces.map(({ values }) => values[Math.max(frame - 1, 0)]);
    const limit = largest(forces.flatMap(({ values }) => values));
    const row = (name, vector, scale, hue, look = "") => {
      const dot = span("dot");
      dot.style.background = hue;
      const cells = strip(vector, scale, this.theme, { marked: channel });
      return box(`row ${look}`, span("name", dot, name), cells, span("figure", short(vector[channel])));
    };
    const pulling = [neighbours, neighbours.map((id) => [id, node.ids[0]])];
    const rows = forces.map(({ name }, place) => this.link.tie(row(name, now[place], limit, HUES[place]), ...(place ? [node.ids] : pulling)));
    const rate = now[0].map((_, place) => now.reduce((total, force) => total + force[place], 0));
    const key = box("keyed", scaleKey(this.theme.ramps.sign, -limit, limit));
    this.#strips.replaceChildren(...rows, row("rate of change", rate, limit, "none", "total"), key);
  }

  #chart(times, series) {
    const all = series.flatMap(([values]) => values);
    const [low, high] = [Math.min(0, ...all), Math.max(0, ...all)];
    const end = this.data.times.at(-1);
    const down = (value) => (100 * (high - value)) / (high - low || 1);
    const lines = series.map(([values, stroke]) => {
      const points = values.map((value, place) => `${(100 * times[place]) / end},${down(value)}`).join(" ");
      return drawn("polyline", { points, style: `stroke: ${stroke}` });
    });
    const zero = drawn("polyline", { class: "zero", points: `0,${down(0)} 100,${down(0)}` });
    const cursor = span("cursor");
    this.#cursors.push(cursor);
    const plot = box("plot", drawn("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, zero, ...lines), cursor);
    return box("chart", box("axis", span("", short(high)), span("", short(low))), plot);
  }
}
