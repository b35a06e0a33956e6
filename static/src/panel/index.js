/** `<ago-chat>`, the element that holds the panel. The loader calls its `mount`. */

import { pageChat } from "../core/page-chat.js";
import { PROBE_STYLES } from "./colors.js";
import { Frame } from "./frame.js";
import { chooseWords, fetchTranslation } from "./language.js";
import pageCss from "./page.css";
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
/** Set once the panel has been wanted. @type {Stage | undefined} */
let lastStage;

/** The page's own `<ago-chat>` has come or gone, as in a swap of part of the page, which brings no new tag. */
function followHost() {
  if (!lastStage) return;
  const isHomeless = lastStage.options.placement === "inline" && !document.querySelector("ago-chat");
  if (isHomeless) AgoChat.dispose();
  else AgoChat.mount(lastStage);
}

class AgoChat extends HTMLElement {
  /**
   * Called for each click on the launcher, and after each page load, swap or change on which the panel is wanted.
   * @param {Stage} stage
   * @param {Intent} [intent]
   * @returns {Promise<void>}
   */
  static async mount(stage, intent) {
    const { language } = stage.options;
    const translation = await fetchTranslation(stage.options);
    // A page swap has brought another language meanwhile.
    if (language !== stage.options.language) return AgoChat.mount(stage, intent);
    if (stage.options.hidden) return;
    const chat = pageChat();
    const look = JSON.stringify([DRAWN_FROM.map((name) => stage.options[name]), Boolean(translation)]);
    const losesFocus = look !== drawn?.look && document.activeElement?.localName === "ago-chat";
    lastStage = stage;
    if (look !== drawn?.look) {
      AgoChat.dispose();
      addStyles(panelCss + PROBE_STYLES);
      stage.addStyles(pageCss);
      chooseWords(stage, translation);
      drawn = { frame: new Frame(chat, stage), look };
    }
    drawn.frame.place();
    chat.start();
    // Even with no change, this tells those who wait for the chat to be on show.
    chat.setOpen(intent === "toggle" ? !chat.open : Boolean(intent) || chat.open);
    if (losesFocus || (intent && chat.open)) await drawn.frame.focus();
  }

  /** Ends the panel and its features. The chat goes on, and the next `mount` draws it again. */
  static dispose() {
    drawn?.frame.dispose();
    drawn = undefined;
  }

  constructor() {
    super();
    this.attachShadow({ mode: "open" });
  }

  connectedCallback() {
    if (this.id !== "ago-chatbot") queueMicrotask(followHost);
  }

  disconnectedCallback() {
    this.connectedCallback();
  }
}

document.addEventListener("ago:options", () => {
  if (!lastStage?.options.hidden) return;
  AgoChat.dispose();
  // The body may be a cached copy, from a time when the panel filled the window.
  document.body.classList.remove("ago-chat-open");
});

if (!customElements.get("ago-chat")) customElements.define("ago-chat", AgoChat);
