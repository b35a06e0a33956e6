/** The visitor's earlier conversations, a page at a time. */

import { alertFor } from "../alert.js";
import { button, h, holdsFocus, set } from "../dom.js";
import { t as panelWord, wording } from "../strings.js";
import { addStyles } from "../styles.js";
import css from "./history.css";
import { t } from "./strings.js";

const PAGE_SIZE = 20;

/** @param {Date} date */
function when(date) {
  if (!date.getTime()) return "";
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(wording.locale, today ? { timeStyle: "short" } : { dateStyle: "medium" });
}

/**
 * @param {import("../../core/types.js").Chat} chat
 * @param {() => void} leave Goes back to the transcript.
 */
export function historyList(chat, leave) {
  addStyles(css);
  const list = h("ul");
  const foot = h("div", "history-foot");
  const heading = h("h3", "", { tabIndex: -1 }, panelWord("history"));
  // A new conversation shifts the pages, so that one may come twice.
  const listed = new Set();

  /** @param {import("../../core/types.js").ConversationSummary} conversation */
  function entry({ id, title, lastMessageDate }) {
    listed.add(id);
    const open = button("conversation", "", () => {
      if (id !== chat.conversationId) chat.openConversation(id);
      leave();
    });
    open.append(h("span", "", { dir: "auto" }, title || t("untitled")), h("time", "hint", {}, when(lastMessageDate)));
    if (id === chat.conversationId) set(open, { ariaCurrent: "true" });
    list.append(h("li", "", {}, open));
    return open;
  }

  /** @param {number} page */
  async function fetchPage(page) {
    const waiting = h("p", "hint", { tabIndex: -1 }, panelWord("loading"));
    const hadFocus = holdsFocus(foot);
    foot.replaceChildren(waiting);
    if (hadFocus) waiting.focus();
    /** @type {HTMLElement[]} */
    let added = [];
    /** @type {Node | string} */
    let next;
    try {
      const { data, hasMore } = await chat.listConversations(page, PAGE_SIZE);
      added = data.filter(({ id }) => !listed.has(id)).map(entry);
      next = listed.size ? "" : h("p", "hint", {}, t("noHistory"));
      if (hasMore) next = button("button", t("more"), () => fetchPage(page + 1));
    } catch (error) {
      next = alertFor(error, () => fetchPage(page));
    }
    if (holdsFocus(waiting)) (added[0] ?? heading).focus();
    foot.replaceChildren(next);
  }

  fetchPage(1);
  return h("div", "history", {}, heading, list, foot);
}
