/** Says in the open panel what the transcript does not show to be waiting, and offers the way there. */

import { LEFT_BEHIND } from "../../core/model/state.js";
import { button, h, setText } from "../dom.js";
import { addStyles } from "../styles.js";
import css from "./notice.css";
import { t } from "./strings.js";

/** @import { Chat } from "../../core/types.js" */

/** @typedef {{ text: string, label?: string, act?: () => unknown }} Notice */

/** Unread staff messages in conversations other than the one on show. @param {Chat} chat */
export const unreadElsewhere = ({ elsewhere, watched }) => elsewhere.reduce((sum, id) => sum + watched[id], 0);

/** @param {Chat} chat @returns {Notice} */
function noticeFor(chat) {
  const { busy, draft, earlier, elsewhere, handoff, messages, question, watched } = chat;
  if (busy && question && draft.trim()) return { text: t("answerFirst") };
  const unreadIn = elsewhere.findLast((id) => watched[id]);
  if (unreadIn) {
    const text = t("unreadElsewhere", { count: unreadElsewhere(chat) });
    return { text, label: t("showUnread"), act: () => chat.openConversation(unreadIn) };
  }
  const hasReachedStaff = handoff || messages.some(({ event }) => event);
  if (earlier.at(-1)?.event !== LEFT_BEHIND || hasReachedStaff) return { text: "" };
  return { text: t("leftBehind"), label: t("askForPerson"), act: () => chat.busy || chat.send(t("personRequest")) };
}

/**
 * Returns the function that brings it up to date.
 * @param {import("../types.js").Context} context
 * @param {HTMLElement} neighbour What it stands after.
 */
export function drawNotice({ chat, focusInput }, neighbour) {
  const line = h("p", "", { role: "status", dir: "auto" });
  const action = button("button", "", () => {
    focusInput();
    noticeFor(chat).act?.();
  });
  const element = h("div", "attention", {}, line, action);
  addStyles(css);
  neighbour.after(element);
  return () => {
    const { text, label = "" } = noticeFor(chat);
    setText(line, text);
    setText(action, label);
    element.classList.toggle("silent", !text);
    action.hidden = !label;
  };
}
