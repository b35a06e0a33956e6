/** Keeps nudges rare: the opt-out, each trigger's waiting times, and the caps for a session and a day. */

import { StoredRecord } from "./record.js";

/** @import { nudgeHistory } from "./record.js" */
/** @import { ProactiveOptions, Trigger } from "./types.js" */

const COOLDOWN_MS = 60_000;
const RESURFACE_AFTER_MS = 24 * 3_600_000;

/** The visitor's own date, as 2026-12-31. */
function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export class Pacing {
  #session = new StoredRecord(() => sessionStorage, "ago:v1:nudges", { shown: 0 });
  /** When each trigger last fired on this page, whether or not its nudge was drawn. @type {Record<string, number>} */
  #triedAt = {};
  #history;
  #caps;

  /**
   * @param {ReturnType<typeof nudgeHistory>} history
   * @param {ProactiveOptions["frequencyCap"]} caps
   */
  constructor(history, caps) {
    this.#history = history;
    this.#caps = caps;
  }

  /** @param {Trigger} trigger */
  allows({ id, cooldownMs, resurfaceAfterMs }) {
    const { optOut, lastFiredAt, dismissedAt } = this.#history.read();
    // Python's `None` arrives as null, and means the default too.
    const perSession = this.#caps?.perSession ?? Infinity;
    const perDay = this.#caps?.perDay ?? Infinity;
    const resting =
      Date.now() < this.#triedAt[id] + Math.min(cooldownMs ?? COOLDOWN_MS, COOLDOWN_MS) ||
      Date.now() < lastFiredAt[id] + (cooldownMs ?? COOLDOWN_MS) ||
      Date.now() < dismissedAt[id] + (resurfaceAfterMs ?? RESURFACE_AFTER_MS);
    return !optOut && !resting && this.#session.read().shown < perSession && this.#shownToday() < perDay;
  }

  /**
   * @param {"lastFiredAt" | "dismissedAt"} event
   * @param {string} triggerId
   */
  stamp(event, triggerId) {
    this.#history.update({ [event]: { ...this.#history.read()[event], [triggerId]: Date.now() } });
  }

  /** A nudge that is never drawn spends no cooldown, but the agent must not be asked at every tick. @param {string} id */
  noteTry(id) {
    this.#triedAt[id] = Date.now();
  }

  countShown() {
    this.#session.update({ shown: this.#session.read().shown + 1 });
    this.#history.update({ day: { date: today(), count: this.#shownToday() + 1 } });
  }

  #shownToday() {
    const { day } = this.#history.read();
    return day.date === today() ? day.count : 0;
  }
}
