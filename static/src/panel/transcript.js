/** The messages. Drawing is incremental: what has not changed is not touched, so focus and selection survive. */

import { chat } from "../client/chat.js";
import { MarkdownView, safeUrl } from "../markdown/index.js";
import { alertFor, announce, announcer, button, copyButton, h, icon, iconButton, load } from "./dom.js";
import { known, t } from "./strings.js";

/** @import { Change, Message, Part, TextPart, ToolCall, ToolPart } from "../client/types.js" */
/** @import { Options } from "./types.js" */

/** A burst is spread over frames, so that no task is long. */
const CHARACTERS_PER_FRAME = 1500;
/** After a frame of streamed text, rest this many times as long as it took, within these bounds in milliseconds. */
const REST = { factor: 40, least: 80, most: 600 };

/** Decides when messages are drawn, and follows them only while the reader is at the bottom. */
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

/** @param {Options} options */
function textView({ imageHosts }) {
  const element = h("div", "text", { dir: "auto" });
  /** @param {HTMLElement} block */
  const decorateCode = (block) => block.append(copyButton(t("copyCode"), () => block.textContent));
  return { element, markdown: new MarkdownView(element, { imageHosts: imageHosts ?? [], decorateCode }) };
}

class TextView {
  #drawn = 0;
  #finished = false;
  #markdown;

  /** @param {TextPart} part @param {Options} options */
  constructor(part, options) {
    this.part = part;
    const { element, markdown } = textView(options);
    this.element = element;
    this.#markdown = markdown;
  }

  /** @type {(limit: number, complete: boolean) => boolean} */
  draw(limit, complete) {
    const { text } = this.part;
    if (this.#drawn < text.length) {
      const end = Math.min(text.length, this.#drawn + limit);
      this.#markdown.append(text.slice(this.#drawn, end));
      this.#finished = false;
      this.#drawn = end;
      // A bubble that hugs its text is measured twice per layout.
      this.element.classList.toggle("long", end > 400);
      if (end < text.length) return false;
    }
    if (complete && !this.#finished) this.#markdown.finish();
    this.#finished = complete;
    return true;
  }
}

/** Keeps a tool call's place in the text while the code that draws it loads. */
class ToolSlot {
  element = h("div", "tool", { tabIndex: -1 });
  /** @type {ToolCall | undefined} */
  #drawn;

  /** @param {ToolPart} part */
  constructor(part) {
    this.part = part;
  }

  draw() {
    if (this.#drawn !== this.part.call) this.#show();
    this.#drawn = this.part.call;
    return true;
  }

  async #show() {
    try {
      await (await load("tools")).showCall(this.part, this.element);
    } catch (error) {
      this.element.replaceChildren(alertFor(error, () => this.#show()));
    }
  }
}

/** @type {(title: string, address?: string) => HTMLElement} */
function link(title, address) {
  const href = address && safeUrl(address);
  const attributes = href ? { href, target: "_blank", rel: "noopener noreferrer" } : {};
  return h(href ? "a" : "span", "chip", { dir: "auto", title, ...attributes }, title);
}

class MessageView {
  #author = h("div", "author", { dir: "auto" });
  #parts = h("div", "parts");
  #typing = h("div", "typing", { role: "img", ariaLabel: t("working") }, h("i"), h("i"), h("i"));
  /** @type {Map<Part, TextView | ToolSlot>} */
  #views = new Map();
  /** @type {Record<string, { element: HTMLElement, key?: string }>} */
  #sections = {};
  #message;
  #options;
  #unheard;
  #focusInput;

  /** @param {Message} message @param {Options} options @param {boolean} isNew @param {() => void} focusInput */
  constructor(message, options, isNew, focusInput) {
    this.#message = message;
    this.#options = options;
    this.#unheard = isNew;
    this.#focusInput = focusInput;
    this.element = h("div", `message ${message.role}`, {}, this.#author, this.#parts);
    for (const name of ["attachments", "sources", "ending", "actions", "follow-ups"]) {
      this.#sections[name] = { element: this.element.appendChild(h("div", name)) };
    }
  }

  /** Returns whether it has caught up with the message. */
  draw(limit = CHARACTERS_PER_FRAME) {
    const { role, status, parts, agent, event } = this.#message;
    const running = role === "assistant" && !/^(DONE|ERROR|CANCELED)$/.test(status);
    const agentName = agent?.displayName || agent?.name || t("title");
    const author = { user: t("you"), staff: t("staff"), system: known(event), assistant: agentName }[role];
    if (this.#author.textContent !== author) this.#author.textContent = author;
    // History does not name the agent. The title in its place would look like a change of speaker.
    this.#author.classList.toggle("unseen", role === "user" || (role === "assistant" && !agent));
    if (role === "user") this.#parts.replaceChildren(this.#text() && h("div", "text", { dir: "auto" }, this.#text()));
    else if (!this.#drawParts(limit, running)) return false;

    if (this.element.ariaBusy !== String(running)) this.element.ariaBusy = String(running);
    const last = parts.at(-1);
    if (running && (!last || (last.type === "tool" && last.call.status === "done"))) this.#parts.after(this.#typing);
    else this.#typing.remove();
    this.#drawSections(running);
    if (running) this.#unheard = true;
    else if (this.#unheard && role !== "user") {
      this.#unheard = false;
      if (status === "CANCELED") announce(t("stopped"));
      // A long answer is too much work to draw and to read out in one task.
      else setTimeout(() => this.#readOut(author));
    }
    return true;
  }

  /** @param {string} author */
  #readOut(author) {
    const text = [...this.#parts.querySelectorAll(".text")].map((part) => /** @type {HTMLElement} */ (part).innerText);
    if (text.length && this.element.isConnected) announce(`${author}: ${text.join("\n")}`);
  }

  #text() {
    return this.#message.parts.flatMap((part) => (part.type === "text" ? part.text : [])).join("");
  }

  /** @type {(limit: number, running: boolean) => boolean} */
  #drawParts(limit, running) {
    const { parts } = this.#message;
    const current = new Set(parts);
    for (const [part, view] of this.#views) {
      if (current.has(part)) continue;
      view.element.remove();
      this.#views.delete(part);
    }
    return parts.every((part, index) => {
      let view = this.#views.get(part);
      if (!view)
        this.#views.set(part, (view = part.type === "text" ? new TextView(part, this.#options) : new ToolSlot(part)));
      const there = this.#parts.children[index];
      if (there !== view.element) this.#parts.insertBefore(view.element, there ?? null);
      return view.draw(limit, !running || index < parts.length - 1);
    });
  }

  /** @param {boolean} running */
  #drawSections(running) {
    const { id, role, status, error, attachments, sources, followUpReplies } = this.#message;
    /** @type {(name: string, state: unknown, draw: () => (Node | string)[]) => void} */
    const section = (name, state, draw) => {
      const section = this.#sections[name];
      const key = JSON.stringify(state);
      if (key !== section.key) section.element.replaceChildren(...draw());
      section.key = key;
    };
    /** @param {() => unknown} action The button goes away, so the focus must not stay on it. */
    const sending = (action) => () => {
      this.#focusInput();
      if (!chat.busy) action();
    };
    const retry = sending(() => chat.retry());

    section("attachments", attachments, () => attachments.map(({ name, url }) => link(name, url)));
    section("sources", sources, () =>
      sources.length ? [h("span", "", {}, t("sources")), ...sources.map(({ title, url }) => link(title, url))] : [],
    );
    if (role !== "assistant") return;
    section("ending", [status, error?.code], () => {
      if (status === "ERROR") return [alertFor(error ?? { code: "answer_failed" }, retry)];
      return status === "CANCELED" ? [t("stopped"), button("button retry", t("retry"), retry)] : [];
    });
    const answered = !running && Boolean(this.#text());
    section("actions", [answered, id], () =>
      answered ? [copyButton(t("copy"), () => this.#text()), ...(id ? this.#thumbs() : [])] : [],
    );
    section("follow-ups", followUpReplies, () =>
      followUpReplies.map((reply) =>
        button(
          "button follow-up",
          reply,
          sending(() => chat.send(reply)),
        ),
      ),
    );
  }

  #thumbs() {
    const outcome = h("div", "feedback");
    this.#sections.actions.element.after(outcome);
    const thumbs = /** @type {const} */ (["positive", "negative"]).map((rating) => {
      const thumb = iconButton("thumb", rating, t(rating === "positive" ? "helpful" : "notHelpful"), async () => {
        try {
          /** @type {typeof import("./feedback.js")} */
          const { rate } = await load("feedback");
          await rate(this.#message.id, rating, thumb, outcome);
        } catch (error) {
          outcome.replaceChildren(alertFor(error));
        }
      });
      thumb.ariaPressed = "false";
      return thumb;
    });
    return thumbs;
  }
}
