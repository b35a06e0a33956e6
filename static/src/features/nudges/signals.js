/** Watches for signs that the visitor is stuck. It keeps paths, times and counts, and never what was typed. */

import { StoredRecord } from "./record.js";

/** @import { Snapshot } from "./types.js" */

export const TUNING = { rageClickCount: 3, rageClickWindowMs: 1000, rageClickRadiusPx: 24, maxRecentRoutes: 10 };
const SIGNS_OF_LIFE = ["pointermove", "pointerdown", "keydown", "input", "scroll", "visibilitychange"];

export class Signals {
  /** Kept in the tab, because on most sites each route is a page load. */
  #trail = new StoredRecord(() => sessionStorage, "ago:v1:trail", {
    viewer: "",
    recentRoutes: /** @type {string[]} */ ([]),
    routeBounces: 0,
  });
  #visit = newVisit("");
  #activeAt = Date.now();
  #readPageState;
  #tuning;

  /**
   * @param {() => Snapshot["pageState"]} readPageState
   * @param {Partial<typeof TUNING> | undefined} tuning
   * @param {AbortSignal} signal Ends the watching.
   */
  constructor(readPageState, tuning, signal) {
    this.#readPageState = readPageState;
    this.#tuning = { ...TUNING, ...tuning };
    // Capturing also hears events that the page stops, and the scrolling of its inner parts.
    const listening = { capture: true, passive: true, signal };
    for (const type of SIGNS_OF_LIFE) addEventListener(type, () => (this.#activeAt = Date.now()), listening);
    addEventListener("click", (event) => this.#countClick(event), listening);
    addEventListener("popstate", () => this.#followRoute(), listening);
    addEventListener("pageshow", ({ persisted }) => persisted && this.#enterRoute(), listening);
    this.#enterRoute();
  }

  /** @returns {Omit<Snapshot, "pageState">} */
  snapshot() {
    this.#followRoute();
    const { route, since, rageClicks, fieldErrors } = this.#visit;
    const { recentRoutes, routeBounces } = this.#trail.read();
    return {
      route,
      dwellMs: Date.now() - since,
      idleMs: Date.now() - this.#activeAt,
      rageClicks,
      routeBounces,
      fieldErrors: Object.fromEntries(fieldErrors),
      recentRoutes,
    };
  }

  /** @param {string} field */
  countFieldError(field) {
    this.#followRoute();
    const { fieldErrors } = this.#visit;
    fieldErrors.set(field, (fieldErrors.get(field) ?? 0) + 1);
  }

  /**
   * Name who is here. The pages that someone else visited in this tab are forgotten.
   * @param {string} viewer
   */
  belongTo(viewer) {
    const before = this.#trail.read().viewer;
    const fresh = before && before !== viewer ? { recentRoutes: [this.#visit.route], routeBounces: 0 } : {};
    this.#trail.update({ viewer, ...fresh });
  }

  /** No event tells of `pushState`, so the address is looked at whenever it matters. */
  #followRoute() {
    if (location.pathname !== this.#visit.route) this.#enterRoute();
  }

  #enterRoute() {
    const route = location.pathname;
    this.#visit = newVisit(route);
    const { recentRoutes, routeBounces } = this.#trail.read();
    if (recentRoutes.at(-1) === route) return;
    const bounced = recentRoutes.at(-2) === route && recentRoutes.at(-3) === recentRoutes.at(-1);
    this.#trail.update({
      recentRoutes: [...recentRoutes, route].slice(-this.#tuning.maxRecentRoutes),
      routeBounces: routeBounces + Number(bounced),
    });
  }

  /**
   * Quick clicks on one spot are rage, unless they change the page's state, as on a stepper.
   * @param {MouseEvent} event
   */
  #countClick({ clientX: x, clientY: y }) {
    this.#followRoute();
    const { rageClickCount, rageClickWindowMs, rageClickRadiusPx } = this.#tuning;
    const click = { x, y, at: Date.now(), state: JSON.stringify(this.#readPageState()) };
    const alike = this.#visit.clicks.filter(
      (earlier) =>
        click.at - earlier.at <= rageClickWindowMs &&
        Math.max(Math.abs(x - earlier.x), Math.abs(y - earlier.y)) <= rageClickRadiusPx &&
        earlier.state === click.state,
    );
    const isRage = alike.length + 1 >= rageClickCount;
    this.#visit.clicks = isRage ? [] : [...alike, click];
    if (isRage) this.#visit.rageClicks++;
  }
}

/**
 * What starts again on each route.
 * @param {string} route
 */
function newVisit(route) {
  return {
    route,
    since: Date.now(),
    rageClicks: 0,
    fieldErrors: /** @type {Map<string, number>} */ (new Map()),
    clicks: /** @type {{ x: number, y: number, at: number, state: string }[]} */ ([]),
  };
}
