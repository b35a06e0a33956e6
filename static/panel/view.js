/** What is inside the panel: header, transcript or history, notices and the message box. */

import { chat } from "../client/chat.js";
import { alertFor } from "./alert.js";
import { Composer } from "./composer.js";
import { announcer, h, icon, iconButton, load } from "./dom.js";
import { t } from "./strings.js";
import { Transcript } from "./transcript.js";

export class View {
  title = t("title");
  #subtitle = h("p", "subtitle", { dir: "auto" });
  #notice = h("p", "notice", { role: "status" });
  #problem = h("div", "problem");
  #historyButton = iconButton("clock", "history-button", t("history"), () => this.#showHistory(!this.#history));
  /** @type {HTMLElement | undefined} */
  #history;
  /** @type {unknown} */
  #error = null;
  #composer;
  #transcript;

  /** @param {import("./types.js").Options} options */
  constructor(options) {
    this.#composer = new Composer(options, (error) => this.#report(error));
    this.#transcript = new Transcript(options, () => this.focus());
    const header = h(
      "div",
      "header",
      {},
      h("span", "avatar", {}, options.icon ? h("img", "", { src: options.icon, alt: "" }) : icon("chat")),
      h("div", "heading", {}, h("h2", "title", { dir: "auto" }, this.title), this.#subtitle),
      iconButton("plus", "new-chat", t("newChat"), () => {
        chat.newChat();
        this.#showHistory(false);
      }),
      this.#historyButton,
      iconButton("close", "close", t("close"), () => chat.setOpen(false)),
    );
    this.nodes = [header, this.#transcript.element, this.#notice, this.#problem, this.#composer.element, announcer];
    this.acceptDrops = this.#composer.acceptDrops.bind(this.#composer);
    this.restoreScroll = () => this.#transcript.restoreScroll();
    this.dispose = chat.subscribe((change) => {
      this.#transcript.apply(change);
      if (change.type === "state" || change.type === "reset") this.#update();
    });
    this.#historyButton.ariaExpanded = "false";
    this.#update();
  }

  focus() {
    (this.#history ? this.#historyButton : this.#composer.input).focus();
  }

  #update() {
    const { handoff, error } = chat;
    if (chat.phase !== "ready") {
      // These may belong to whoever was signed in before.
      this.#closeHistory();
      this.#composer.dropFiles();
    }
    this.#subtitle.textContent = chat.title;
    let notice = "";
    if (chat.busy && !chat.connected) notice = t("reconnecting");
    else if (handoff?.state === "waiting") notice = t("handoffWaiting");
    else if (handoff) notice = t(handoff.agentName ? "handoffNamed" : "handoffHuman", { name: handoff.agentName });
    if (notice !== this.#notice.textContent) this.#notice.textContent = notice;
    if (error !== this.#error) this.#report((this.#error = error));
    this.#composer.update();
  }

  /** @param {unknown} error */
  #report(error) {
    const restart = () => {
      this.focus();
      chat.start();
    };
    this.#problem.replaceChildren(
      ...(error ? [alertFor(error, chat.phase === "unavailable" ? restart : undefined)] : []),
    );
  }

  #closeHistory() {
    this.#history?.remove();
    this.#history = undefined;
    this.#historyButton.ariaExpanded = "false";
  }

  /** @param {boolean} shown */
  async #showHistory(shown) {
    try {
      /** @type {typeof import("./history.js") | false} */
      const module = shown && (await load("history"));
      this.#closeHistory();
      if (!module) return this.focus();
      this.#history = module.historyList(() => this.#showHistory(false));
      this.#transcript.element.before(this.#history);
      this.#historyButton.ariaExpanded = "true";
    } catch (error) {
      this.#report(error);
    }
  }
}
