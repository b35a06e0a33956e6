/** A tool call in its place in the text: a line of activity, or a card that loads on demand. */

import { chat } from "../client/chat.js";
import { alertFor } from "./alert.js";
import { h, icon, load } from "./dom.js";
import { known, t } from "./strings.js";

/** @import { ToolCall, ToolPart } from "../client/types.js" */

/** `lookUpOrder` and `look_up_order` both read "Look up order". */
export function inWords(name = "") {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .trim()
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** @param {ToolCall} call */
export const nameOf = (call) => call.toolDisplayName || inWords(call.functionName || call.toolName || call.type);

/** @param {ToolCall} call */
function activity(call) {
  const { status } = call;
  const state = /^(running|waiting_input)$/.test(status) ? "running" : status;
  const unsuccessful = /^(failed|rejected|expired|canceled)$/.test(state);
  const mark = state === "running" ? h("i", "spinner") : icon(unsuccessful ? "close" : "check");
  const outcome = h("span", unsuccessful ? "outcome" : "unseen", {}, known(state));
  return h("div", "activity", {}, mark, h("span", "", { dir: "auto" }, call.message || nameOf(call)), outcome);
}

export class ToolView {
  element = h("div", "tool", { tabIndex: -1 });
  /** @type {ToolCall | undefined} */
  #drawn;
  /** @type {HTMLDetailsElement | undefined} */
  #reasoning;
  #card = "";
  #part;

  /** @param {ToolPart} part */
  constructor(part) {
    this.#part = part;
  }

  draw() {
    if (this.#drawn !== this.#part.call) this.#show((this.#drawn = this.#part.call));
    return true;
  }

  /** @param {ToolCall} call */
  async #show(call) {
    const { type, status, message = "" } = call;
    const own = chat.render(call);
    if (own) return this.#put(own);
    if (type === "reasoning") {
      this.#reasoning ??= h(
        "details",
        "reasoning",
        {},
        h("summary", "", {}, t("reasoning")),
        h("p", "", { dir: "auto" }),
      );
      this.#reasoning.children[1].textContent = message;
      return this.#put(this.#reasoning);
    }
    if (/^(status_message|progress_indicator|client_function)$/.test(type) && status !== "waiting_approval") {
      return this.#put(activity(call));
    }
    try {
      /** @type {typeof import("./cards.js")} */
      const { card } = await load("cards");
      // The same call again, as after a reconnection, must not empty a half-filled form.
      const key = JSON.stringify(call);
      if (call === this.#drawn && key !== this.#card) this.#put(card(call), key);
    } catch (error) {
      this.#put(alertFor(error, () => this.#show(call)));
    }
  }

  /** @param {Node} node */
  #put(node, card = "") {
    this.#card = card;
    if (node === this.element.firstChild) return;
    if (this.element.matches(":focus-within")) this.element.focus();
    this.element.replaceChildren(node);
  }
}
