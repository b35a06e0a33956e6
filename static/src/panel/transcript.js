/** The list of messages. It follows a growing answer only while the reader is at the bottom. */

import { announcer } from "./announcer.js";
import { h, iconButton, set } from "./dom.js";
import { drawGreeting } from "./greeting.js";
import { KeyedViews } from "./keyed.js";
import { MessageView } from "./message.js";
import { mountWhen } from "./mount-when.js";
import { Pacer } from "./pacer.js";
import { t } from "./strings.js";

/** @import { Change, Message } from "../core/types.js" */

/** A burst is spread over frames, so that no task is long. */
const CHARACTERS_PER_FRAME = 1500;

export class Transcript {
  #log = h("div", "transcript", { role: "log", ariaLive: "off", ariaLabel: t("transcript"), tabIndex: 0 });
  #list = h("div", "messages");
  /** @type {KeyedViews<Message, MessageView>} */
  #views = new KeyedViews(this.#list);
  /** @type {Partial<import("../core/types.js").State>} */
  #drawn = {};
  #pacer = new Pacer(() => this.#draw(CHARACTERS_PER_FRAME));
  #following = true;
  #top = 0;
  #context;

  /** @param {import("./types.js").Context} context */
  constructor(context) {
    this.#context = context;
    const log = this.#log;
    const latest = iconButton("down", "latest", t("latest"), () => {
      this.#follow();
      context.focusInput();
    });
    latest.hidden = true;
    const greeting = drawGreeting(context);
    const content = h("div", "content", {}, greeting, this.#list);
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
    // A tall greeting is read from its top.
    const resized = new ResizeObserver(() => this.#following && log.matches(".begun") && this.#follow());
    resized.observe(content);
    resized.observe(log);
    context.signal.addEventListener("abort", () => this.#views.clear());
    const fetchEarlier = () => import("./earlier/index.js");
    mountWhen(context, () => context.chat.earlier.length, fetchEarlier, this.#list);
    this.update({ type: "reset" });
  }

  /** @param {Change} change */
  update({ type }) {
    if (type === "text") return this.#pacer.soon();
    const { phase, messages, earlier, ratings } = this.#context.chat;
    set(this.#log, { ariaBusy: String(phase === "loading") });
    this.#log.classList.toggle("begun", messages.length + earlier.length > 0);
    if (type === "reset") this.#reset();
    if (type === "renderers") {
      for (const view of this.#views.values()) view.redraw();
      this.#pacer.now();
    }
    if (ratings !== this.#drawn.ratings) for (const view of this.#views.values()) view.updateRating();
    if (messages !== this.#drawn.messages) this.#pacer.now();
    this.#drawn = { messages, ratings };
  }

  focus() {
    this.#log.focus();
  }

  /** A browser forgets the position when a page swap moves the panel. */
  restoreScroll() {
    if (this.#following && this.#log.matches(".begun")) this.#follow();
    else this.#log.scrollTop = this.#top;
  }

  /** This cannot wait for a frame: what is on show may be another person's. */
  #reset() {
    this.#views.clear();
    announcer.replaceChildren();
    if (!this.#draw(Infinity, "history")) this.#pacer.now();
    this.#following = true;
  }

  /**
   * Returns whether every message is drawn in full.
   * @param {number} limit How many characters each message may gain.
   * @param {import("./message.js").Origin} origin Of the messages that have no view yet.
   */
  #draw(limit, origin = "live") {
    if (this.#context.signal.aborted) return true;
    const { messages } = this.#context.chat;
    const views = this.#views.match(messages, ({ role }) => {
      if (role === "user") this.#following = true;
      return new MessageView(role, this.#context, origin);
    });
    return views.map((view, index) => view.draw(messages[index], limit)).every(Boolean);
  }

  #follow() {
    this.#following = true;
    this.#log.scrollTop = this.#log.scrollHeight;
    this.#top = this.#log.scrollTop;
  }
}
