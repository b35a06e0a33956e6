/** The controller that AGO's SDK calls `proactive`. It exists at once, and fetches the engine behind it. */

import { nudgeHistory } from "./record.js";

/** @import { Chat } from "../../core/types.js" */
/** @import { Engine } from "./engine.js" */
/** @import { Nudge, ProactiveOptions } from "./types.js" */

/** @typedef {ReturnType<typeof startNudges>} Controller */

/**
 * Start watching for these triggers, in place of any earlier ones.
 * @param {Chat} chat
 * @param {ProactiveOptions} options
 */
export function startNudges(chat, options) {
  if (!Array.isArray(options?.triggers)) throw new TypeError("AGO: nudges need a list of `triggers`.");
  const { page } = chat;
  page.proactive?.destroy();
  const history = nudgeHistory(options);
  /** @type {Engine | undefined} */
  let engine;
  const loaded = import("./engine.js").then(
    ({ Engine }) => {
      if (page.proactive === controller) engine = new Engine(chat, options);
    },
    (error) => console.warn("AGO: nudges are off on this page.", error),
  );
  /** @type {(use: (engine: Engine) => unknown) => Promise<unknown>} */
  const withEngine = async (use) => (engine ? use(engine) : loaded.then(() => engine && use(engine)));

  const controller = {
    optOut() {
      history.update({ optOut: true });
      engine?.withdraw();
    },
    optIn: () => history.update({ optOut: false }),
    isOptedOut: () => history.read().optOut,
    setEngaged: (/** @type {boolean} */ engaged) => withEngine((engine) => (engine.engaged = engaged)),
    signalFieldError: (/** @type {string} */ field) => withEngine(({ signals }) => signals.countFieldError(field)),
    getSignalsSnapshot: () => engine?.snapshot() ?? null,
    getActiveNudge: () => engine?.active ?? null,
    shown: (/** @type {Nudge} */ nudge) => engine?.shown(nudge),
    accept: async (/** @type {Nudge} */ nudge) => engine?.accept(nudge),
    dismiss: (/** @type {Nudge} */ nudge) => engine?.dismiss(nudge),
    withdraw: () => engine?.withdraw(),
    markConverted: (/** @type {Nudge} */ nudge) => withEngine((engine) => engine.markConverted(nudge)),
    destroy() {
      engine?.destroy();
      if (page.proactive === controller) page.proactive = null;
    },
  };
  page.proactive = controller;
  return controller;
}

/** Whether the widget is on the page, with the `nudges` option. @param {Chat["page"]} page */
export const hasNudges = ({ options }) => Boolean(options.nudges) && !options.hidden;

/**
 * The page's controller. The `nudges` option makes one, which follows the option through page swaps and ends with it.
 * @param {Chat} chat
 */
export function controllerOf(chat) {
  const { page } = chat;
  if (page.proactive !== undefined || !hasNudges(page)) return page.proactive ?? null;
  const controller = startNudges(chat, {
    get triggers() {
      return page.options.nudges ?? [];
    },
  });
  document.addEventListener("ago:options", function dispose() {
    if (hasNudges(page)) return;
    document.removeEventListener("ago:options", dispose);
    if (page.proactive !== controller) return;
    controller.destroy();
    page.proactive = undefined;
  });
  return controller;
}
