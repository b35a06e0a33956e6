/** Decides when to draw, so that a stream of tokens takes a small share of the main thread. */

/** After a frame of streamed text, rest this many times as long as it took, within these bounds in milliseconds. */
const REST = { factor: 40, least: 80, most: 600 };

export class Pacer {
  #frameRequested = false;
  #restTimer = 0;
  #waiting = false;
  #draw;

  /** @param {() => boolean} draw Does one frame's worth of work, and returns whether that was all. */
  constructor(draw) {
    this.#draw = draw;
  }

  /** Draw once the rest is over. */
  soon() {
    if (this.#restTimer) this.#waiting = true;
    else this.now();
  }

  /** Draw in the next frame. */
  now() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      const start = performance.now();
      this.#frameRequested = this.#waiting = false;
      if (this.#draw()) this.#rest(start);
      else this.now();
    });
  }

  /** @param {number} start When the frame began. */
  #rest(start) {
    clearTimeout(this.#restTimer);
    // Layout and paint grow with the answer, and are over when this timer runs.
    this.#restTimer = setTimeout(() => {
      const length = Math.min(Math.max((performance.now() - start) * REST.factor, REST.least), REST.most);
      this.#restTimer = setTimeout(() => {
        this.#restTimer = 0;
        if (this.#waiting) this.now();
      }, length);
    });
  }
}
