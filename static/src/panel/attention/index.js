/** Shows what waits for the visitor, such as a question or a person's unread messages: on the launcher, or in a notice. */

import { h, set, setText } from "../dom.js";
import css from "./attention.css";
import { drawNotice, unreadElsewhere } from "./notice.js";
import { t } from "./strings.js";

/** @import { Chat } from "../../core/types.js" */
/** @import { Context } from "../types.js" */

/** The last message that the visitor knew of when they dismissed the teaser. It returns only for a later one. */
const DISMISSED = "ago:v1:dismissed";
/** A screen reader overlooks a live region that arrives with its text. */
const SETTLING_MS = 200;

/** Changes with each message from staff. @param {Chat} chat */
const lastStaffMessage = (chat) =>
  (chat.messages.findLast(({ role }) => role === "staff")?.id ?? "") + (unreadElsewhere(chat) || "");

/** @type {(context: Context, neighbour: HTMLElement) => Attention} */
export const mount = (context, neighbour) => new Attention(context, neighbour);

class Attention {
  #dot = h("b", "", { id: "ago-notification-dot", ariaHidden: "true" });
  #news = h("p", "", { id: "ago-news", role: "status" });
  /** @type {{ text: string, remove: () => void } | undefined} */
  #teaser;
  #dismissed = "";
  #redrawTimer = 0;
  #unsubscribe;
  #updateNotice;
  #chat;
  #stage;

  /** @param {Context} context @param {HTMLElement} neighbour What the notice stands after. */
  constructor(context, neighbour) {
    const { chat, stage } = context;
    this.#updateNotice = drawNotice(context, neighbour);
    this.#chat = chat;
    this.#stage = stage;
    try {
      this.#dismissed = sessionStorage[DISMISSED] ?? "";
    } catch {
      // Without storage, a dismissal lasts as long as the page.
    }
    stage.addStyles(css);
    stage.wrapper.append(this.#news);
    this.#unsubscribe = chat.subscribe(({ type }) => type !== "text" && this.#update());
    document.addEventListener("ago:options", this.#redrawSoon);
    this.#update();
  }

  dispose() {
    this.#unsubscribe();
    document.removeEventListener("ago:options", this.#redrawSoon);
    clearTimeout(this.#redrawTimer);
    this.#tease("");
    this.#dot.remove();
    this.#news.remove();
  }

  /** After a page swap the loader draws the launcher afresh, and takes the teaser down. */
  #redrawSoon = () => {
    clearTimeout(this.#redrawTimer);
    this.#redrawTimer = setTimeout(() => {
      this.#tease("");
      this.#update();
    });
  };

  #update() {
    this.#updateNotice();
    const { open, question, leftBehind } = this.#chat;
    const unread = this.#chat.unread + unreadElsewhere(this.#chat);
    const { launcher, words, options } = this.#stage;
    const closed = !open && options.placement !== "inline";
    let news = "";
    if (closed && unread) news = t("unread", { count: unread });
    else if (closed && question) news = t("questionWaiting");
    else if (closed && leftBehind) news = t("leftBehind");

    setText(this.#dot, unread ? String(unread) : "!");
    if (!news) this.#dot.remove();
    else if (!this.#dot.parentNode) launcher.append(this.#dot);
    set(launcher, { ariaLabel: news ? `${words.launcher}. ${news}` : words.launcher });
    setTimeout(() => setText(this.#news, news), SETTLING_MS);

    const teases = closed && unread && options.notifications && lastStaffMessage(this.#chat) !== this.#dismissed;
    this.#tease(teases ? options.notificationMessage?.replaceAll("{{count}}", String(unread)) || news : "");
  }

  /** @param {string} text Empty for no teaser. */
  #tease(text) {
    if (text === (this.#teaser?.text ?? "")) return;
    this.#teaser?.remove();
    this.#teaser = undefined;
    if (!text) return;
    const remove = this.#stage.tease(h("button", "", { type: "button", onclick: this.#stage.open }, text), () =>
      this.#dismiss(),
    );
    this.#teaser = { text, remove };
  }

  #dismiss() {
    this.#teaser = undefined;
    this.#dismissed = lastStaffMessage(this.#chat);
    try {
      sessionStorage[DISMISSED] = this.#dismissed;
    } catch {
      // As above.
    }
  }
}
