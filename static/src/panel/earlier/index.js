/** What a visitor said as a guest, before signing in. It stands above a divider, and has no buttons. */

import { LEFT_BEHIND } from "../../core/model/state.js";
import { h } from "../dom.js";
import { KeyedViews } from "../keyed.js";
import { MessageView } from "../message.js";
import { Pacer } from "../pacer.js";
import { addStyles } from "../styles.js";
import css from "./earlier.css";
import { t } from "./strings.js";

/** @import { Message } from "../../core/types.js" */

/**
 * @param {import("../types.js").Context} context
 * @param {HTMLElement} list The viewer's own messages, which come after.
 */
export function mount(context, list) {
  const { chat } = context;
  const element = h("div", "earlier");
  const divider = h("p", "divider", { dir: "auto" }, t("earlier"));
  /** @type {KeyedViews<Message, MessageView>} */
  const views = new KeyedViews(element);
  const pacer = new Pacer(draw);

  /** Returns whether it is drawn in full. */
  function draw() {
    if (context.signal.aborted) return true;
    // The notice above the message box tells of that event.
    const messages = chat.earlier.filter(({ event }) => event !== LEFT_BEHIND);
    const matched = views.match(messages, ({ role }) => new MessageView(role, context, "guest"));
    divider.hidden = !messages.length;
    return matched.map((view, index) => view.draw(messages[index], Infinity)).every(Boolean);
  }

  // This cannot wait for a frame: what is on show may be another person's.
  const update = () => draw() || pacer.now();
  const unsubscribe = chat.subscribe(({ type }) => {
    if (type === "renderers") for (const view of views.values()) view.redraw();
    if (type !== "text") update();
  });
  addStyles(css);
  list.before(element, divider);
  update();
  return {
    dispose() {
      unsubscribe();
      views.clear();
    },
  };
}
