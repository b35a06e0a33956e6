/** One message. Drawing is incremental: what has not changed is not touched, so focus and selection survive. */

import { callsOf, isFinal, textOf } from "../core/model/messages.js";
import { alertFor } from "./alert.js";
import { announce } from "./announcer.js";
import { copyButton } from "./copy.js";
import { button, h, set, setText } from "./dom.js";
import { fetchExtensions } from "./extensions/fetch.js";
import { KeyedViews } from "./keyed.js";
import { t } from "./strings.js";
import { TextView } from "./text.js";
import { Thumbs } from "./thumbs.js";
import { ToolView } from "./tool.js";

/** @import { Message, Part } from "../core/types.js" */

/**
 * A `live` message is read out. One from `history` is not, and one from before a `guest` signed in has no buttons.
 * @typedef {"live" | "history" | "guest"} Origin
 */

const SECTIONS = ["attachments", "sources", "ending", "actions", "follow-ups"];

/** @param {Message} message */
function authorOf({ role, agent, author }) {
  if (role === "user") return t("you");
  return role === "staff" ? author || t("staff") : agent?.displayName || agent?.name || t("title");
}

/** Text on either side of a tool call is two bubbles, so it is two paragraphs. @param {Message} message */
const paragraphsOf = ({ parts }) =>
  parts.flatMap((part) => (part.type === "text" && /\S/.test(part.text) ? part.text : [])).join("\n\n");

export class MessageView {
  #author = h("div", "author", { dir: "auto" });
  #parts = h("div", "parts");
  #typing = h("div", "typing", { role: "img", ariaLabel: t("working") }, h("i"), h("i"), h("i"));
  /** @type {KeyedViews<Part, TextView | ToolView>} */
  #views = new KeyedViews(this.#parts);
  /** @type {Record<string, { element: HTMLElement, state?: string }>} */
  #sections = Object.fromEntries(SECTIONS.map((name) => [name, { element: h("div", name) }]));
  /** The message as it was last drawn in full. @type {Message | undefined} */
  #drawn;
  /** @type {Thumbs | undefined} */
  #thumbs;
  #context;
  #readOnly;
  #unheard;

  /** @param {Message["role"]} role @param {import("./types.js").Context} context @param {Origin} origin */
  constructor(role, context, origin) {
    this.#context = context;
    this.#readOnly = origin === "guest";
    this.#unheard = origin === "live";
    const sections = Object.values(this.#sections).map(({ element }) => element);
    this.element = h("div", `message ${role}`, {}, this.#author, this.#parts, ...sections);
  }

  /**
   * Returns whether it has caught up with the message.
   * @param {Message} message
   * @param {number} limit How many characters it may gain.
   */
  draw(message, limit) {
    if (message === this.#drawn) return true;
    const { role, agent, parts } = message;
    const running = role === "assistant" && !isFinal(message) && !this.#readOnly;
    if (role !== "system") setText(this.#author, authorOf(message));
    else
      import("./handoff/index.js").then(
        ({ describeEvent }) => setText(this.#author, describeEvent(message)),
        console.warn,
      );
    // History does not name the agent. The title in its place would look like a change of speaker.
    this.#author.classList.toggle("unseen", role === "user" || (role === "assistant" && !agent));
    if (role === "user") this.#drawPlainText(message);
    else if (!this.#drawParts(message, limit, running)) return false;

    set(this.element, { ariaBusy: String(running) });
    const last = parts.at(-1);
    const thinking = running && (!last || (last.type === "tool" && last.call.status === "done"));
    if (thinking) this.#parts.after(this.#typing);
    else this.#typing.remove();
    this.#drawLinks(message);
    if (role === "assistant" && !this.#readOnly) this.#drawButtons(message, running);
    if (running) this.#unheard = true;
    else if (this.#unheard && role !== "user") this.#readOut(message);
    this.#drawn = message;
    return true;
  }

  /** The page's renderers have changed. Its text follows at the next `draw`. */
  redraw() {
    this.#drawn = undefined;
    for (const view of this.#views.values()) if (view instanceof ToolView) view.redraw();
  }

  updateRating() {
    this.#thumbs?.update();
  }

  dispose() {
    this.#views.clear();
  }

  /** @param {Message} message */
  #drawPlainText(message) {
    const text = textOf(message);
    if (!text) return;
    const bubble = this.#parts.querySelector("div") ?? this.#parts.appendChild(h("div", "text", { dir: "auto" }));
    if (!this.#context.chat.page.drawText?.(bubble, message, text, true)) setText(bubble, text);
  }

  /** @type {(message: Message, limit: number, running: boolean) => boolean} */
  #drawParts(message, limit, running) {
    const { parts } = message;
    // Blanks between tool calls would be empty bubbles.
    const shown = parts.filter((part) => (part.type === "text" ? /\S/.test(part.text) : !this.#readOnly));
    const views = this.#views.match(shown, (part) => this.#viewFor(part));
    return shown.every((part, index) => {
      const complete = !running || part !== parts.at(-1);
      const view = views[index];
      if (part.type !== "text" || !this.#context.chat.page.drawText?.(view.element, message, part.text, complete))
        return view.draw(/** @type {any} */ (part), limit, complete);
      // They bring the look of the lists and code that the page may have drawn.
      fetchExtensions().catch(() => {});
      return true;
    });
  }

  /** @param {Part} part */
  #viewFor({ type }) {
    if (type === "tool") return new ToolView(this.#context);
    const earlier = [...this.#views.values()].findLast((view) => view instanceof TextView);
    return new TextView(this.#context, earlier);
  }

  /**
   * Draw a section again, if the state that it shows has changed.
   * @type {(name: string, state: unknown, draw: () => (Node | string)[]) => void}
   */
  #section(name, state, draw) {
    const section = this.#sections[name];
    const asText = JSON.stringify(state);
    if (asText !== section.state) section.element.replaceChildren(...draw());
    section.state = asText;
  }

  /** @param {Message} message */
  #drawLinks({ attachments, sources }) {
    this.#chipSection("attachments", attachments, (chips) => chips.drawAttachments(attachments, this.#context));
    this.#chipSection("sources", sources, (chips) => chips.drawSources(sources));
  }

  /** @type {(name: string, items: unknown[], draw: (chips: typeof import("./chips.js")) => Node[]) => void} */
  #chipSection(name, items, draw) {
    const section = this.#sections[name];
    const fill = async () => {
      const { state } = section;
      const nodes = await import("./chips.js").then(draw, (error) => [alertFor(error, fill)]);
      if (state === section.state) section.element.replaceChildren(...nodes);
    };
    this.#section(name, items, () => {
      if (items.length) queueMicrotask(fill);
      return [];
    });
  }

  /** @type {(message: Message, running: boolean) => void} */
  #drawButtons(message, running) {
    const { key, id, status, error, followUpReplies } = message;
    const { chat, focusInput } = this.#context;
    /** @param {() => unknown} send */
    const sending = (send) => () => {
      focusInput();
      if (!chat.busy) send();
    };
    // Asking again could repeat what a server function has done, even one that is not shown.
    const hasActed =
      /^action_(done|in)/.test(error?.code ?? "") ||
      callsOf(message).some((call) => call.id.startsWith("host-") && /running|done|doubt|confirmed/.test(call.status));
    const retry = hasActed ? undefined : sending(() => chat.retry(key));

    this.#section("ending", [status, error?.code, hasActed], () => {
      if (status === "ERROR") return [alertFor(error ?? { code: "answer_failed" }, retry)];
      return status === "CANCELED" ? [t("stopped"), retry ? button("button retry", t("retry"), retry) : ""] : [];
    });
    const answered = !running && /\S/.test(textOf(message));
    this.#section("actions", [answered, id], () => this.#actions(answered, id));
    const followUp = (/** @type {string} */ reply) =>
      button(
        "button follow-up",
        reply,
        sending(() => chat.send(reply)),
      );
    this.#section("follow-ups", followUpReplies, () => followUpReplies.map(followUp));
  }

  /** @type {(answered: boolean, id: string) => HTMLElement[]} */
  #actions(answered, id) {
    this.#thumbs?.outcome.remove();
    this.#thumbs = undefined;
    if (!answered) return [];
    const copy = copyButton(t("copy"), () => (this.#drawn ? paragraphsOf(this.#drawn) : ""));
    if (!id) return [copy];
    this.#thumbs = new Thumbs(this.#context.chat, id);
    this.#sections.actions.element.after(this.#thumbs.outcome);
    return [copy, ...Object.values(this.#thumbs.buttons)];
  }

  /** @param {Message} message */
  #readOut(message) {
    this.#unheard = false;
    if (message.status === "CANCELED") return announce(t("stopped"));
    // A long answer is too much work to draw and to read out in one task.
    setTimeout(() => {
      const bubbles = /** @type {HTMLElement[]} */ ([...this.#parts.querySelectorAll(".parts > .text")]);
      const text = bubbles.map(({ innerText }) => innerText).join("\n");
      if (text && this.element.isConnected) announce(`${authorOf(message)}: ${text}`);
    });
  }
}
