/**
 * Tells the agent of presses, as page activity. The tab keeps each from its first request until a message has carried
 * its outcome, so that a page load loses none.
 */

import { ledgerOf } from "../activity/ledger.js";
import { outdateAll } from "./drawing.js";
import { lookUpPress } from "./look-up.js";

/** @import { WholeChat } from "../../core/chat.js" */
/** @import { Chat } from "../../core/types.js" */
/** @import { CardButton, PressOutcome } from "./types.js" */

/** @typedef {{ key: string, title: string, button: CardButton }} Pressed */

const OPEN = "openPresses";
const ENDED = "endedPresses";
const MOST_KEPT = 10;

/** @type {Record<PressOutcome, string>} */
const OUTCOMES = {
  done: "It was done",
  failed: "It failed",
  in_doubt: "It may have been done",
  rejected: "They then declined, so nothing was done",
  changed: "The card had changed, so nothing was done",
  already_running: "An earlier press was already doing it",
};

let isRestored = false;

/** Takes up the presses of earlier pages, the first time that it is called. @param {Chat} chat */
export function restorePresses(chat) {
  if (isRestored) return;
  isRestored = true;
  for (const activity of chat.recall(ENDED) ?? []) ledgerOf(chat).record(activity);
  // If the mount does not say, the next page asks again.
  for (const pressed of chat.recall(OPEN) ?? []) finish(chat, pressed).catch(() => {});
  chat.page.contextFilters.add((entries) => {
    chat.remember(ENDED, null);
    return entries;
  });
}

/** @param {Chat} chat @param {Pressed} pressed */
async function finish(chat, pressed) {
  const close = notePress(chat, pressed);
  const outcome = await lookUpPress(/** @type {WholeChat} */ (chat).parts.api, pressed.key);
  close(outcome);
  if (outcome) outdateAll();
}

/**
 * Notes that a request may run a function. Returns what to call with the outcome, or with none if nothing has run.
 * @param {Chat} chat
 * @param {Pressed} pressed
 */
export function notePress(chat, pressed) {
  const { lastViewer } = chat;
  const { key, title, button } = pressed;
  const others = () => (chat.recall(OPEN) ?? []).filter((/** @type {Pressed} */ other) => other.key !== key);
  chat.remember(OPEN, [...others(), pressed].slice(-MOST_KEPT));
  return (/** @type {PressOutcome | undefined} */ outcome) => {
    if (chat.lastViewer !== lastViewer) return;
    chat.remember(OPEN, others());
    if (!outcome) return;
    // A failure's text is left out, since it may quote what the visitor typed.
    const activity = ledgerOf(chat).record({
      name: "card.press",
      summary: `The visitor pressed "${button.label}" on the card "${title}". ${OUTCOMES[outcome]}`,
      data: { function: button.function, outcome },
    });
    chat.remember(ENDED, [...(chat.recall(ENDED) ?? []), activity].slice(-MOST_KEPT));
  };
}
