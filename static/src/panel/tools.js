/** A tool call: the page's own view of it, a line of activity, or a card. */

import { chat } from "../client/chat.js";
import { h, icon, load } from "./dom.js";
import { translator, wording } from "./strings.js";
import { addStyles } from "./styles.js";
import css from "./extras.css";

/** @import { ToolCall, ToolPart } from "../client/types.js" */

addStyles(css);

export const ENGLISH = {
  reasoning: "Reasoning",
  navigateToPage: "Opening the page",
  setPageState: "Updating the page",
  running: "In progress",
  done: "Done",
  failed: "Failed",
  rejected: "Declined",
  expired: "Expired",
  canceled: "Canceled",
};
const t = translator(ENGLISH);

/** The call that each card was drawn from. @type {WeakMap<Node, string>} */
const cardSources = new WeakMap();

/** `lookUpOrder` and `look_up_order` both read "Look up order". */
export function inWords(name = "") {
  const spaced = name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]+/g, " ");
  return spaced
    .trim()
    .toLowerCase()
    .replace(/./, (first) => first.toUpperCase());
}

/** @param {ToolCall} call */
export function nameOf({ toolDisplayName, functionName, toolName, type }) {
  const name = functionName || toolName || type;
  const builtIn = (name === "navigateToPage" || name === "setPageState") && t(name);
  return wording.chosen[`tool:${name}`] || builtIn || toolDisplayName || inWords(name);
}

/** How a call went wrong, or nothing if it did not. @param {ToolCall} call */
export const setbackOf = ({ status }) =>
  status === "failed" || status === "rejected" || status === "expired" || status === "canceled" ? t(status) : "";

/**
 * @param {ToolPart} part
 * @param {HTMLElement} slot
 */
export async function showCall(part, slot) {
  const { call } = part;
  let node = chat.render(call) ?? line(call, slot);
  if (!node) {
    /** @type {typeof import("./cards.js")} */
    const { card } = await load("cards");
    // The same call again, as after a reconnection, must not empty a half-filled form.
    const source = JSON.stringify(call);
    if (call !== part.call || source === cardSources.get(slot.firstChild ?? slot)) return;
    cardSources.set((node = card(call)), source);
  }
  if (node === slot.firstChild) return;
  if (slot.matches(":focus-within")) slot.focus();
  slot.replaceChildren(node);
}

/** @type {(call: ToolCall, slot: HTMLElement) => Element | undefined} */
function line(call, slot) {
  const { type, status, message } = call;
  if (type === "reasoning") {
    // The same element, so that it stays open while it grows.
    const details =
      slot.querySelector("details.reasoning") ??
      h("details", "reasoning", {}, h("summary", "", {}, t("reasoning")), h("p", "", { dir: "auto" }));
    details.children[1].textContent = message ?? "";
    return details;
  }
  if (!/^(status_message|progress_indicator|client_function)$/.test(type) || status === "waiting_approval") return;
  const running = status === "running" || status === "waiting_input";
  const setback = setbackOf(call);
  return h(
    "div",
    "activity",
    {},
    running ? h("i", "spinner") : icon(setback ? "close" : "check"),
    h("span", "", { dir: "auto" }, message || nameOf(call)),
    h("span", setback ? "outcome" : "unseen", {}, setback || t(running ? "running" : "done")),
  );
}
