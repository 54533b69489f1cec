// Where an animation stands: a step, and the progress through it from 0 to 1.

import { reducedMotion } from "../dom.js";
import { clamp } from "../maths.js";

export const SPEEDS = [0.25, 0.5, 1, 2, 4];

export class Timeline {
  index = 0;
  progress = 0;
  playing = false;
  speed = 1;
  /** Seconds for which flow has run. It runs on at rest, and stops only on pause. */
  clock = 0;
  #steps;
  #stopAt = null;
  #paused = false;

  constructor(steps) {
    this.#steps = steps;
  }

  get #last() {
    return this.#steps.length - 1;
  }

  get finished() {
    return this.index === this.#last && this.progress >= this.#restOf(this.#last);
  }

  get moving() {
    return this.playing || this.#stopAt !== null || this.#flowing;
  }

  get #flowing() {
    return this.#steps[this.index].flow.length > 0 && !this.#paused && !reducedMotion();
  }

  /** The progress to draw. Under reduced motion each step is a still. */
  get shownProgress() {
    return reducedMotion() ? this.#restOf(this.index) : this.progress;
  }

  toggle() {
    if (this.playing) return this.pause();
    const resumesFlow = this.#paused && this.#steps[this.index].flow.length > 0;
    [this.playing, this.#paused, this.#stopAt] = [true, false, null];
    if (this.finished && !resumesFlow) [this.index, this.progress] = [0, 0];
  }

  pause() {
    [this.playing, this.#paused, this.#stopAt] = [false, true, null];
  }

  /** Plays on to the next resting point. */
  forward() {
    const arrived = this.progress >= this.#restOf(this.index);
    const next = this.#stopAt === null ? this.index + Number(arrived) : this.#stopAt + 1;
    const target = Math.min(this.playing ? this.index + 1 : next, this.#last);
    if (reducedMotion() || (arrived && target === this.index)) return this.restAt(target);
    if (this.#stopAt !== null) this.restAt(Math.min(this.#stopAt, Math.max(0, target - 1)));
    [this.playing, this.#paused, this.#stopAt] = [false, false, target];
  }

  back() {
    this.restAt(this.index - 1);
  }

  restAt(wanted) {
    const index = clamp(wanted, 0, this.#last);
    this.seek(index + this.#restOf(index));
  }

  /** A whole number is the end of a step, so 0 is the start and the count of steps is the end. */
  seek(position) {
    this.index = clamp(Math.ceil(position) - 1, 0, this.#last);
    this.progress = clamp(position - this.index, 0, 1);
    [this.playing, this.#paused, this.#stopAt] = [false, false, null];
  }

  changeSpeed(stride) {
    this.speed = SPEEDS[clamp(SPEEDS.indexOf(this.speed) + stride, 0, SPEEDS.length - 1)];
  }

  advance(seconds) {
    if (this.#flowing) this.clock += seconds * this.speed;
    if (!this.playing && this.#stopAt === null) return;
    this.progress += (seconds * this.speed) / Math.max(0.01, this.#steps[this.index].seconds);
    if (this.index === this.#stopAt && this.progress >= this.#restOf(this.index)) {
      return this.restAt(this.index);
    }
    if (this.progress < 1) return;
    if (this.index < this.#last) [this.index, this.progress] = [this.index + 1, 0];
    else [this.progress, this.playing] = [1, this.#flowing];
  }

  /** Pulses rest halfway, where their values can be read. */
  #restOf(index) {
    return this.#steps[index].pulses.length ? 0.5 : 1;
  }
}
