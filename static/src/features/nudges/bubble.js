/** Shows nudges above the launcher. The loader fetches this file for a page that has the `nudges` option. */

import { pageChat } from "../../core/page-chat.js";
import { create } from "../../loader/elements.js";
import css from "./bubble.css";
import { controllerOf } from "./controller.js";

/** @import { Chat } from "../../core/types.js" */
/** @import { Stage } from "../../loader/types.js" */
/** @import { Nudge } from "./types.js" */

/**
 * Called after each page load and page swap.
 * @param {Stage} stage
 */
export function mountNudges(stage) {
  const chat = pageChat();
  controllerOf(chat);
  if (stage.wrapper.querySelector("#ago-nudge-status")) return;

  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  document.adoptedStyleSheets.push(sheet);
  // A screen reader speaks a change to a live region that was already there. Focus stays where the visitor has it.
  const status = create("span", { id: "ago-nudge-status" }, { role: "status" });
  stage.wrapper.append(status);
  const handlers = chat.page.handlers.get("nudge:ready") ?? new Set();
  chat.page.handlers.set(
    "nudge:ready",
    handlers.add((nudge) => show(nudge, { chat, stage, status })),
  );
}

/**
 * @param {Nudge} nudge
 * @param {{ chat: Chat, stage: Stage, status: HTMLElement }} surroundings
 */
function show(nudge, { chat, stage, status }) {
  const controller = chat.page.proactive;
  if (!controller || controller.getActiveNudge() !== nudge) return;

  function accept() {
    const chatHasSomethingToSay = (nudge.source === "agent" || nudge.goal) && (chat.conversationId || nudge.kickoff);
    controller?.accept(nudge);
    if (chatHasSomethingToSay || !nudge.action) stage.open();
    else stage.launcher.focus();
  }

  const content = create(nudge.action ? "aside" : "button", { id: "ago-nudge", textContent: nudge.message });
  const action = nudge.action && create("button", { id: "ago-nudge-action", textContent: nudge.action.label });
  if (action) {
    content.setAttribute("aria-label", stage.words.launcher);
    content.append(action);
  }
  (action ?? content).onclick = accept;
  const takeDown = stage.tease(content, () => controller.dismiss(nudge));
  status.textContent = nudge.message;
  controller.shown(nudge);

  const showing = new AbortController();
  const teaser = /** @type {HTMLElement} */ (content.parentElement);
  teaser.addEventListener(
    "keydown",
    ({ key }) => {
      if (key !== "Escape") return;
      controller.dismiss(nudge);
      stage.launcher.focus();
    },
    { signal: showing.signal },
  );

  // The teaser also goes when the panel opens, the page is swapped, or something else needs its place.
  const observer = new MutationObserver(() => content.isConnected || controller.withdraw());
  observer.observe(stage.wrapper, { childList: true, subtree: true });

  function end() {
    showing.abort();
    observer.disconnect();
    takeDown();
    status.textContent = "";
  }
  for (const event of ["nudge:accepted", "nudge:dismissed", "nudge:withdrawn"]) {
    const handlers = chat.page.handlers.get(event) ?? new Set();
    chat.page.handlers.set(event, handlers.add(end));
    showing.signal.addEventListener("abort", () => handlers.delete(end));
  }
}
