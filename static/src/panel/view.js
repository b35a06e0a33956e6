/** What is inside the panel: the header, the transcript or the history, notices, and the message box. */

import { alertFor } from "./alert.js";
import { announcer } from "./announcer.js";
import { Composer } from "./composer.js";
import { h, icon, iconButton, set, setText } from "./dom.js";
import { mountWhen } from "./mount-when.js";
import { t } from "./strings.js";
import { Transcript } from "./transcript.js";

export class View {
  title = t("title");
  #subtitle = h("p", "subtitle", { dir: "auto" });
  #notice = h("p", "notice", { role: "status" });
  #problem = h("div", "problem");
  #historyButton = iconButton("clock", "history-button", t("history"), () => this.#toggleHistory());
  /** @type {HTMLElement | undefined} */
  #history;
  /** The failure on show, and whether it has a button. @type {{ error?: unknown, stuck?: boolean }} */
  #reported = {};
  #chat;
  #composer;
  #transcript;

  /** @param {import("./types.js").Context} context */
  constructor(context) {
    const { chat, options, signal } = context;
    this.#chat = chat;
    this.#composer = new Composer(context);
    this.#transcript = new Transcript(context);
    const avatar = h("span", "avatar", {}, options.icon ? h("img", "", { src: options.icon, alt: "" }) : icon("chat"));
    const titles = h("div", "titles", {}, h("h2", "title", { dir: "auto" }, this.title), this.#subtitle);
    const footer = h("slot", "", { name: "footer", className: "footer" });
    const header = h(
      "div",
      "header",
      {},
      h("slot", "", { name: "header", className: "identity" }, avatar, titles),
      iconButton("plus", "new-chat", t("newChat"), this.#newChat),
      this.#historyButton,
      iconButton("close", "close", t("close"), () => chat.setOpen(false)),
    );
    this.nodes = [
      header,
      this.#transcript.element,
      this.#notice,
      this.#problem,
      this.#composer.element,
      footer,
      announcer,
    ];
    const unsubscribe = chat.subscribe((change) => {
      this.#transcript.update(change);
      if (change.type !== "text") this.#update();
    });
    signal.addEventListener("abort", unsubscribe);
    const mayWait = () => chat.question || chat.unread || chat.elsewhere.length || chat.earlier.length;
    mountWhen(context, mayWait, () => import("./attention/index.js"), this.#notice);
    this.#showHistory(undefined);
    this.#update();
  }

  focus() {
    (this.#history ? this.#historyButton : this.#composer.input).focus();
  }

  focusTranscript() {
    this.#transcript.focus();
  }

  restoreScroll() {
    this.#transcript.restoreScroll();
  }

  /** @param {HTMLElement} target */
  acceptDrops(target) {
    this.#composer.acceptDrops(target);
  }

  #update() {
    const chat = this.#chat;
    // It may belong to whoever was signed in before.
    if (chat.phase !== "ready") this.#showHistory(undefined);
    setText(this.#subtitle, chat.title);
    this.#updateNotice();
    this.#updateProblem();
    this.#composer.update();
  }

  /** The line above the message box. */
  async #updateNotice() {
    const words = this.#chat.handoff && (await import("./handoff/index.js").catch(() => {}));
    const { busy, connected, handoff } = this.#chat;
    setText(this.#notice, busy && !connected ? t("reconnecting") : (handoff && words?.describeHandoff(handoff)) || "");
  }

  #updateProblem() {
    const { error, phase } = this.#chat;
    const stuck = phase === "unavailable";
    if (error === this.#reported.error && stuck === this.#reported.stuck) return;
    this.#reported = { error, stuck };
    const restart = () => {
      this.focus();
      this.#chat.start();
    };
    if (!error) this.#problem.replaceChildren();
    else if (stuck) this.#problem.replaceChildren(alertFor(error, restart));
    // A conversation that is gone takes no more messages.
    else
      this.#problem.replaceChildren(
        alertFor(error, error.statusCode === 404 ? this.#newChat : undefined, t("newChat")),
      );
  }

  #newChat = () => {
    this.#chat.newChat();
    this.#leaveHistory();
  };

  /** @param {HTMLElement | undefined} list */
  #showHistory(list) {
    this.#history?.remove();
    this.#history = list;
    if (list) this.#transcript.element.before(list);
    set(this.#historyButton, { ariaExpanded: String(Boolean(list)) });
  }

  #leaveHistory() {
    this.#showHistory(undefined);
    this.focus();
  }

  async #toggleHistory() {
    if (this.#history) return this.#leaveHistory();
    try {
      const { historyList } = await import("./history/index.js");
      this.#showHistory(historyList(this.#chat, () => this.#leaveHistory()));
    } catch (/** @type {any} */ error) {
      this.#chat.report(error);
    }
  }
}
