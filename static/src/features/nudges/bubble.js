/** Shows nudges beside the launcher. The loader fetches this file for a page that has the `nudges` option. */

import { pageChat } from "../../core/page-chat.js";
import { create } from "../../loader/elements.js";
import css from "./bubble.css";
import { controllerOf, hasNudges } from "./controller.js";

/** @import { Page } from "../../core/types.js" */
/** @import { Stage } from "../../loader/types.js" */
/** @import { Nudge } from "./types.js" */

/** @type {(page: Page, event: string, handler: (data: any) => void, signal: AbortSignal) => void} */
function listen({ handlers }, event, handler, signal) {
  handlers.set(event, (handlers.get(event) ?? new Set()).add(handler));
  signal.addEventListener("abort", () => handlers.get(event)?.delete(handler));
}

/**
 * Called after each page load, swap or change of options. It disposes of itself when the option or the widget goes.
 * @param {Stage} stage
 */
export function mount(stage) {
  const chat = pageChat();
  if (!hasNudges(chat.page) || stage.wrapper.querySelector("#ago-nudge-status")) return;
  const mounted = new AbortController();
  // A screen reader speaks a change to a live region that was already there. Focus stays where the visitor has it.
  const status = create("span", { id: "ago-nudge-status" }, { role: "status" });
  /** @param {Nudge} nudge */
  const draw = (nudge) => show(nudge, { page: chat.page, stage, status });
  stage.addStyles(css);
  stage.wrapper.append(status);
  listen(chat.page, "nudge:ready", draw, mounted.signal);
  // A script's triggers may have fired before this file came.
  const waiting = controllerOf(chat)?.getActiveNudge();
  if (waiting) draw(waiting);

  function dispose() {
    mounted.abort();
    if (status.textContent) chat.page.proactive?.withdraw();
    status.remove();
  }
  document.addEventListener("ago:options", () => hasNudges(chat.page) || dispose(), { signal: mounted.signal });
}

/**
 * @param {Nudge} nudge
 * @param {{ page: Page, stage: Stage, status: HTMLElement }} surroundings
 */
function show(nudge, { page, stage, status }) {
  const controller = page.proactive;
  if (!controller || controller.getActiveNudge() !== nudge) return;

  const content = create(nudge.action ? "aside" : "button", { id: "ago-nudge", textContent: nudge.message });
  const action = nudge.action && create("button", { id: "ago-nudge-action", textContent: nudge.action.label });
  if (action) {
    content.setAttribute("aria-label", stage.words.launcher);
    content.append(action);
  }
  (action ?? content).onclick = () => {
    stage.launcher.focus();
    controller.accept(nudge);
  };
  const takeDown = stage.tease(content, () => controller.dismiss(nudge));
  status.textContent = nudge.message;

  const showing = new AbortController();
  const { signal } = showing;
  /** @param {KeyboardEvent} event */
  function dismissOnEscape({ key, isComposing, defaultPrevented }) {
    if (key !== "Escape" || isComposing || defaultPrevented) return;
    if (content.parentElement?.matches(":focus-within")) stage.launcher.focus();
    controller?.dismiss(nudge);
  }
  addEventListener("keydown", dismissOnEscape, { signal });

  // The teaser also goes when the panel opens, the page is swapped, or something else needs its place.
  const observer = new MutationObserver(() => content.isConnected || controller.withdraw());
  observer.observe(stage.wrapper, { childList: true, subtree: true });

  function end() {
    showing.abort();
    observer.disconnect();
    takeDown();
    status.textContent = "";
  }
  for (const event of ["nudge:accepted", "nudge:dismissed", "nudge:withdrawn"]) listen(page, event, end, signal);
  controller.shown(nudge);
}
