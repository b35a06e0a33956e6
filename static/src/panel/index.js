/** `<ago-chat>`, the element that holds the panel. The loader calls its `mount`. */

import { pageChat } from "../core/page-chat.js";
import markdownCss from "../markdown/markdown.css";
import { PROBE_STYLES } from "./colors.js";
import { Frame } from "./frame.js";
import { chooseWords, fetchTranslation } from "./language.js";
import panelCss from "./panel.css";
import { addStyles } from "./styles.js";

/** @import { Intent, Stage } from "../loader/types.js" */

/** Drawing the panel anew loses the reader's place, so other options must not cause it. */
const DRAWN_FROM = /** @type {const} */ ([
  "title",
  "welcome",
  "placeholder",
  "icon",
  "placement",
  "language",
  "strings",
  "allowFiles",
  "imageHosts",
  "starters",
  "home",
  "dictation",
]);

/** @type {{ frame: Frame, look: string } | undefined} */
let drawn;

/** The launcher shows what waits in a closed panel. The code for that is fetched when something first does. */
function watchForNews(/** @type {Stage} */ stage) {
  const chat = pageChat();
  const stop = chat.subscribe(async ({ type }) => {
    if (type === "text" || chat.open || !(chat.unread || chat.question)) return;
    // If this fails, the next change tries again.
    const attention = await import("./attention/index.js").catch(() => {});
    if (!attention) return;
    stop();
    attention.showAttention(chat, stage);
  });
}

class AgoChat extends HTMLElement {
  /**
   * Called for each click on the launcher, and after each page load or swap on which the panel is wanted.
   * @param {Stage} stage
   * @param {Intent} intent
   * @returns {Promise<void>}
   */
  static async mount(stage, intent) {
    const { language } = stage.options;
    const translation = await fetchTranslation(stage.options);
    // A page swap has brought another language meanwhile.
    if (language !== stage.options.language) return AgoChat.mount(stage, intent);
    const chat = pageChat();
    if (!drawn) {
      addStyles(panelCss + markdownCss + PROBE_STYLES);
      watchForNews(stage);
    }
    const look = JSON.stringify([DRAWN_FROM.map((name) => stage.options[name]), Boolean(translation)]);
    if (look !== drawn?.look) {
      drawn?.frame.dispose();
      chooseWords(stage, translation);
      drawn = { frame: new Frame(chat, stage), look };
    }
    drawn.frame.place();
    chat.start();
    if (intent) chat.setOpen(intent === "open" || !chat.open);
    if (intent && chat.open) drawn.frame.focus();
  }

  constructor() {
    super();
    this.attachShadow({ mode: "open" });
  }

  /** A swap of part of the page may bring a new place for an inline panel, with no new tag. */
  connectedCallback() {
    if (this.id !== "ago-chatbot") queueMicrotask(() => drawn?.frame.place());
  }
}

if (!customElements.get("ago-chat")) customElements.define("ago-chat", AgoChat);
