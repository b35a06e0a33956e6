/** The page's own views of tool calls, and of the text of messages. */

import { AgoError, guarded } from "../core/model/errors.js";
import { snapshot } from "./snapshots.js";

/** @import { WholeChat } from "../core/chat.js" */
/** @import { Message, Renderer, RendererActions, ToolCall } from "../core/types.js" */

/** @typedef {"user" | "assistant" | "staff"} Role */

/**
 * A page's own view of one bubble's text, which is the message's `content`. It is called again as the text grows, with
 * the `node` that it returned before. Nothing returned means the built-in view.
 * @typedef {(message: ReturnType<typeof snapshot>, state: { complete: boolean, node?: Node }) => Node | null | undefined} TextRenderer
 */

const ROLES = ["user", "assistant", "staff"];

const onlyForCards = () => Promise.reject(new AgoError("Only a call of the type card has buttons.", "not_found"));

export class Renderers {
  /** By `tool:`, `type:` or `role:`, and the name. @type {Map<string, Renderer | TextRenderer>} */
  #renderers = new Map();
  /**
   * The bubbles that hold a node of the page's, with the built-in view that made way for it.
   * @type {WeakMap<Element, { renderer: TextRenderer, text: string, complete: boolean, node: Node, builtIn: Node[] }>}
   */
  #bubbles = new WeakMap();
  #chat;

  /** @param {WholeChat} chat */
  constructor(chat) {
    this.#chat = chat;
    chat.page.render = (call, press) => this.#renderCall(call, press);
    chat.page.drawText = (bubble, message, text, complete) => this.#drawText(bubble, message, text, complete);
  }

  /**
   * Returns the way to remove it.
   * @param {{ type?: string, tool?: string, role?: string }} target
   * @param {Renderer | TextRenderer} renderer
   */
  add({ type, tool, role }, renderer) {
    const keys = Object.entries({ type, tool, role }).flatMap(([kind, name]) => (name ? [`${kind}:${name}`] : []));
    if (!keys.length || typeof renderer !== "function")
      refuse("A renderer needs a type, a tool or a role, and a function.");
    if (role && (keys.length > 1 || !ROLES.includes(role))) refuse(`Give one role alone, of ${ROLES.join(", ")}.`);
    const { store } = this.#chat.parts;
    for (const key of keys) this.#renderers.set(key, renderer);
    store.notify("renderers");
    return () => {
      for (const key of keys) if (this.#renderers.get(key) === renderer) this.#renderers.delete(key);
      store.notify("renderers");
    };
  }

  /** @param {ToolCall} call @param {RendererActions["press"]} press */
  #renderCall(call, press = onlyForCards) {
    const chat = this.#chat;
    const renderer = /** @type {Renderer | undefined} */ (
      this.#renderers.get(`tool:${call.functionName ?? call.toolName}`) ?? this.#renderers.get(`type:${call.type}`)
    );
    const node = guarded(() =>
      renderer?.(call, {
        submit: (values) => chat.submitForm(call.id, values),
        confirm: () => chat.decide(call.id, true),
        reject: () => chat.decide(call.id, false),
        press,
      }),
    );
    return node instanceof Node ? node : undefined;
  }

  /** @type {(bubble: Element, message: Message, text: string, complete: boolean) => boolean} */
  #drawText(bubble, message, text, complete) {
    const renderer = /** @type {TextRenderer | undefined} */ (this.#renderers.get(`role:${message.role}`));
    const shown = this.#bubbles.get(bubble);
    const last = shown?.renderer === renderer ? shown : undefined;
    if (last?.text === text && last.complete === complete) return true;
    const node =
      renderer && guarded(() => renderer({ ...snapshot(message), content: text }, { complete, node: last?.node }));
    if (!renderer || !(node instanceof Node)) {
      if (shown) bubble.replaceChildren(...shown.builtIn);
      this.#bubbles.delete(bubble);
      return false;
    }
    this.#bubbles.set(bubble, { renderer, text, complete, node, builtIn: shown?.builtIn ?? [...bubble.childNodes] });
    if (node !== shown?.node) bubble.replaceChildren(node);
    return true;
  }
}

/** @param {string} reason */
function refuse(reason) {
  throw new AgoError(reason, "function_invalid_registration");
}
