/** The list of messages: when they are drawn, and following them only while the reader is at the bottom. */

import { chat } from "../client/chat.js";
import { announcer, h, icon, iconButton } from "./dom.js";
import { MessageView, textView } from "./message.js";
import { t } from "./strings.js";

/** @import { Change, Message } from "../client/types.js" */
/** @import { Options } from "./types.js" */

/** After a frame of streamed text, rest this many times as long as it took, within these bounds in milliseconds. */
const REST = { factor: 40, least: 80, most: 600 };

export class Transcript {
  #list = h("div", "messages");
  #log = h("div", "transcript", { role: "log", ariaLive: "off", ariaLabel: t("transcript"), tabIndex: 0 });
  /** @type {Map<Message, MessageView>} */
  #views = new Map();
  /** @type {Set<MessageView>} */
  #stale = new Set();
  #following = true;
  #top = 0;
  #frameRequested = false;
  #rest = 0;
  #options;
  #focusInput;

  /**
   * @param {Options} options
   * @param {() => void} focusInput
   */
  constructor(options, focusInput) {
    this.#options = options;
    this.#focusInput = focusInput;
    const log = this.#log;
    const latest = iconButton("down", "latest", t("latest"), () => {
      this.#follow();
      focusInput();
    });
    latest.hidden = true;
    const content = h("div", "content", {}, this.#greeting(), this.#list);
    log.append(content, h("p", "loading", {}, t("loading")));
    this.element = h("div", "body", {}, log, latest);
    log.onscroll = () => {
      // Growth alone opens a gap below, so only a move upwards means that the reader has left.
      const gap = log.scrollHeight - log.clientHeight - log.scrollTop;
      if (log.scrollTop < this.#top) this.#following = gap < 2;
      else if (gap < 40) this.#following = true;
      this.#top = log.scrollTop;
      latest.hidden = this.#following;
    };
    const resized = new ResizeObserver(() => this.#following && this.#follow());
    resized.observe(content);
    resized.observe(log);
    this.apply({ type: "reset" });
  }

  /** @param {Change} change */
  apply(change) {
    if (!("message" in change)) {
      this.#log.ariaBusy = String(chat.phase === "loading");
      if (change.type === "reset") this.#reset();
      return;
    }
    const { message } = change;
    const view = this.#views.get(message) ?? this.#add(message, true);
    if (change.type === "remove") {
      view.element.remove();
      this.#views.delete(message);
      this.#stale.delete(view);
      return;
    }
    this.#stale.add(view);
    if (change.type !== "text" || !this.#rest) this.#requestFrame();
  }

  /** A browser forgets the position when a page swap moves the panel. */
  restoreScroll() {
    if (this.#following) this.#follow();
    else this.#log.scrollTop = this.#top;
  }

  #greeting() {
    const { welcome } = this.#options;
    if (!welcome) return h("div", "empty", {}, icon("chat"), h("p", "", { dir: "auto" }, t("empty")));
    const { element, markdown } = textView(this.#options);
    markdown.append(welcome);
    markdown.finish();
    return h("div", "message assistant welcome", {}, element);
  }

  #reset() {
    this.#views.clear();
    this.#stale.clear();
    this.#list.replaceChildren();
    announcer.replaceChildren();
    for (const message of chat.messages) this.#add(message, false).draw(Infinity);
    this.#following = true;
  }

  /** @type {(message: Message, isNew: boolean) => MessageView} */
  #add(message, isNew) {
    const view = new MessageView(message, this.#options, isNew, this.#focusInput);
    this.#views.set(message, view);
    this.#list.append(view.element);
    if (message.role === "user") this.#following = true;
    return view;
  }

  #follow() {
    this.#following = true;
    this.#log.scrollTop = this.#log.scrollHeight;
    this.#top = this.#log.scrollTop;
  }

  #requestFrame() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame(() => {
      const start = performance.now();
      this.#frameRequested = false;
      for (const view of this.#stale) if (view.draw()) this.#stale.delete(view);
      if (this.#stale.size) return this.#requestFrame();
      // Layout and paint grow with the answer, and are over when this timer runs.
      clearTimeout(this.#rest);
      this.#rest = setTimeout(() => {
        const rest = Math.min(Math.max((performance.now() - start) * REST.factor, REST.least), REST.most);
        this.#rest = setTimeout(() => {
          this.#rest = 0;
          if (this.#stale.size) this.#requestFrame();
        }, rest);
      });
    });
  }
}
