// Decides when the next frame is painted.

/** A slower answer would make the pause look like a hang. */
const LONGEST_PAUSE_MS = 450;

export class Ticker {
  #paint;
  #request = null;
  #pause = null;
  #afterPause = null;

  /** `paint(now)` says whether anything is still moving. */
  constructor(paint) {
    this.#paint = paint;
  }

  get paused() {
    return this.#pause !== null;
  }

  request() {
    this.#request ??= requestAnimationFrame((now) => this.paint(now));
  }

  paint(now = performance.now()) {
    cancelAnimationFrame(this.#request);
    this.#request = null;
    if (this.#paint(now) && !this.paused) this.request();
  }

  /** Stills a picture that is about to be replaced, which leaves the cores to its replacement. */
  pause() {
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.resume(), LONGEST_PAUSE_MS);
  }

  /** Only the latest action is kept. */
  whenRunning(action) {
    if (this.paused) this.#afterPause = action;
    else action();
  }

  resume() {
    const action = this.#afterPause;
    this.stop();
    action?.();
    this.request();
  }

  stop() {
    cancelAnimationFrame(this.#request);
    clearTimeout(this.#pause);
    this.#request = this.#pause = this.#afterPause = null;
  }
}
