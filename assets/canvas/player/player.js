// The player's bar, keys and readout. It never talks to the server.

import { box, element, icon, iconButton, reducedMotion, span, keyName } from "../dom.js";
import { broadcast } from "../linking.js";
import { clamp } from "../maths.js";
import { Cast } from "./cast.js";
import { needsReadout, readoutRows } from "./readout.js";
import { SPEEDS, Timeline } from "./timeline.js";

const LONGEST_FRAME_SECONDS = 0.25;
const MOST_TICKS = 40;
const BAR_STOPS = 400;

/** The last request for a step that was served. A module outlives a remount, so this does too. */
let served = { serial: null, animation: null };

export class Player {
  animation = null;
  timeline = null;
  #cast = null;
  #theme = null;
  #redraw;
  #shown = {};
  #lastTime = null;

  #play = iconButton("play", "Play", "Space", () => this.#do((line) => line.toggle()));
  #count = span("count");
  #caption = element("span", { className: "step-caption", "aria-live": "polite" });
  #scrubber = element("input", {
    type: "range",
    min: 0,
    step: "any",
    "aria-label": "Position in the animation",
    oninput: () => this.#do((line) => line.seek(this.#scrubber.valueAsNumber)),
  });
  #speed = element(
    "select",
    {
      title: "Speed ([ and ])",
      "aria-label": "Speed",
      onchange: () => this.#do((line) => (line.speed = Number(this.#speed.value))),
    },
    ...SPEEDS.map((speed) => element("option", { value: speed }, `${speed}×`)),
  );
  readout = box("readout panel avoid");
  bar = box(
    "player",
    box(
      "buttons",
      iconButton("back", "Previous step", ",", () => this.#do((line) => line.back())),
      this.#play,
      iconButton("forward", "Next step", ".", () => this.#do((line) => line.forward())),
    ),
    box("track", box("words", this.#caption, this.#count), this.#scrubber),
    this.#speed,
  );

  constructor(redraw) {
    this.#redraw = redraw;
    this.#play.className = "play";
    this.load(null);
  }

  load(animation) {
    const speed = this.timeline?.speed ?? 1;
    this.animation = animation;
    this.timeline = animation && Object.assign(new Timeline(animation.steps), { speed });
    this.bar.hidden = !animation;
    this.readout.hidden = !animation?.steps.some(needsReadout);
    // A scale alone is too small to be worth moving the graph aside.
    const hasReadings = animation?.steps.some((step) => step.readout.length > 0) ?? false;
    this.readout.classList.toggle("has-readings", hasReadings);
    if (!animation) return;
    const count = animation.steps.length;
    this.#scrubber.max = count;
    this.#scrubber.style.setProperty("--steps", count <= MOST_TICKS ? count : 1);
    if (animation.autoplay && !reducedMotion()) this.timeline.toggle();
    else this.timeline.restAt(count - 1);
  }

  /** Rests on a link's or a lesson's step: once, and again if the same animation is reloaded. */
  restAsAsked({ serial, index }, animationText, reloaded) {
    if (!this.timeline) return;
    if (serial !== served.serial) served = { serial, animation: animationText };
    else if (!reloaded || animationText !== served.animation) return;
    this.timeline.restAt(index);
  }

  /** Stops where the present step can be read. */
  rest() {
    if (this.timeline) this.#do((line) => line.restAt(line.index));
  }

  bind(model, theme) {
    this.#cast = this.animation && new Cast(this.animation, model, theme);
    this.#theme = theme;
    this.#shown = {};
  }

  /** Moves on to `now`, poses the nodes and edges, and returns what else is to be drawn. */
  advance(now) {
    const line = this.timeline;
    if (!line) return null;
    line.advance(clamp((now - (this.#lastTime ?? now)) / 1000, 0, LONGEST_FRAME_SECONDS));
    this.#lastTime = line.moving ? now : null;
    const { index, shownProgress: progress, clock } = line;
    const motion = this.#cast.motionAt({ index, progress, clock });
    this.#showControls(motion.step);
    return motion;
  }

  /** Says whether the key was used. */
  key(event) {
    if (!this.timeline || event.ctrlKey || event.metaKey || event.altKey) return false;
    const arrows = { ArrowLeft: ",", ArrowRight: "." };
    const synonyms = {
      k: " ",
      PageUp: ",",
      PageDown: ".",
      ...(event.target === this.#scrubber && arrows),
    };
    const action = {
      " ": (line) => line.toggle(),
      ",": (line) => line.back(),
      ".": (line) => line.forward(),
      "[": (line) => line.changeSpeed(-1),
      "]": (line) => line.changeSpeed(1),
      Home: (line) => line.restAt(0),
      End: (line) => line.restAt(this.animation.steps.length - 1),
    }[synonyms[keyName(event)] ?? event.key];
    if (action) this.#do(action);
    return Boolean(action);
  }

  #do(action) {
    action(this.timeline);
    this.#redraw();
  }

  #showControls(step) {
    const { index, progress, playing, finished, speed } = this.timeline;
    const count = this.animation.steps.length;
    // Each move of the bar repaints the page, so while playing it moves a pixel or so at a time.
    const share = (index + progress) / count;
    const done = playing ? Math.round(share * BAR_STOPS) / BAR_STOPS : share;
    if (done !== this.#shown.done) {
      this.#scrubber.value = done * count;
      this.#scrubber.style.setProperty("--done", `${done * 100}%`);
    }
    const symbol = playing ? "pause" : finished && !step.flow.length ? "replay" : "play";
    if (speed !== this.#shown.speed) this.#speed.value = speed;
    if (symbol !== this.#shown.symbol) {
      this.#play.replaceChildren(icon(symbol));
      this.#play.setAttribute("aria-label", playing ? "Pause" : "Play");
      this.#play.title = `${playing ? "Pause" : "Play"} (Space)`;
    }
    if (index !== this.#shown.index) {
      this.#caption.textContent = this.#caption.title = step.caption;
      this.#count.textContent = `${index + 1} / ${count}`;
      this.#scrubber.setAttribute("aria-valuetext", `Step ${index + 1} of ${count}`);
      this.readout.replaceChildren(...readoutRows(step, this.#theme));
      broadcast("step", { index });
    }
    this.#shown = { index, symbol, speed, done };
  }
}
