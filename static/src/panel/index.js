/** `<ago-chat>`: where it stands in the page, whether it is open, and what it holds. It outlives page swaps. */

import { chat } from "../client/chat.js";
import { Composer } from "./composer.js";
import { alertFor, announcer, h, icon, iconButton, load } from "./dom.js";
import { t, wording } from "./strings.js";
import { addStyles, adoptStyles } from "./styles.js";
import css from "./panel.css";
import { Transcript } from "./transcript.js";

addStyles(css);

/** Building again empties forms and drops files, so other options must not cause it. */
const BUILT_FROM = /^(title|welcome|placeholder|icon|placement|language|strings|allowFiles|imageHosts)$/;
const position = new CSSStyleSheet();

class AgoChat extends HTMLElement {
  constructor() {
    super();
    adoptStyles(this.attachShadow({ mode: "open" }), position);
  }
}
if (!customElements.get("ago-chat")) customElements.define("ago-chat", AgoChat);

const ownHost = Object.assign(document.createElement("ago-chat"), { id: "ago-chatbot" });
const phone = matchMedia("(max-width: 480px), (max-height: 480px) and (pointer: coarse)");
/** @type {import("./types.js").Stage} */
let stage;
/** @type {View | undefined} */
let view;
/** @type {HTMLElement} */
let frame;
let look = "";
let wasOpen = false;
/** @type {HTMLElement | undefined} */
let opener;

/**
 * Called by the loader, also after every page swap.
 * @param {import("./types.js").Stage} newest
 * @param {string} action `toggle` for a click on the launcher, `open` for `ago.open()`.
 */
export async function mount(newest, action) {
  stage = newest;
  // If French cannot be fetched, English is better than no chat.
  const french = /^fr\b/i.test(stage.options.language) && (await load("french").catch(() => {}))?.FRENCH;
  const { options, wrapper } = stage;
  const newLook = JSON.stringify(
    Object.entries(options)
      .filter(([name]) => BUILT_FROM.test(name))
      .sort(),
  );
  if (newLook !== look) {
    look = newLook;
    build(options, french);
  }
  const slot = options.placement === "inline" && document.querySelector("ago-chat:not(#ago-chatbot)");
  const host = /** @type {HTMLElement} */ (slot || ownHost);
  if (slot) ownHost.remove();
  else if (!ownHost.parentNode) wrapper.append(ownHost);
  host.dataset.placement = frame.dataset.placement;
  frame.dataset.theme = options.theme;
  frame.dir = getComputedStyle(wrapper).direction;
  if (frame.parentNode !== host.shadowRoot) host.shadowRoot?.replaceChildren(frame);
  chat.start();
  if (action === "toggle") chat.setOpen(!chat.open);
  present();
  view?.restoreScroll();
  if (action && chat.open) view?.focus();
}

/** @type {(options: import("./types.js").Options, french?: Record<string, string>) => void} */
function build(options, french) {
  const { title, placeholder, placement = "", language } = options;
  wording.chosen = { ...french, ...options.strings, ...(title && { title }), ...(placeholder && { placeholder }) };
  try {
    // The loader's three strings are always there. More, and the site has translated the panel.
    const translated = french || /^en\b/i.test(language) || Object.keys(options.strings).length > 3;
    wording.locale = translated ? Intl.getCanonicalLocales(language)[0] : "en";
  } catch {
    wording.locale = "en";
  }
  view?.dispose();
  frame?.remove();
  view = new View(options);
  frame = h(placement === "inline" ? "section" : "dialog", "panel", { lang: wording.locale }, ...view.nodes);
  frame.ariaLabel = view.title;
  frame.dataset.placement = /^(left|right|inline)$/.test(placement) ? placement : "bubble";
  frame.oncancel = () => chat.setOpen(false);
  // Outside the shadow root, nobody can tell that this is typing: a page's shortcuts would fire.
  for (const type of ["keydown", "keypress", "keyup"]) frame.addEventListener(type, (event) => event.stopPropagation());
  frame.onkeydown = (event) => {
    if (event.key === "Escape" && !event.isComposing) chat.setOpen(false);
  };
  frame.onclick = ({ target }) => {
    const link = /** @type {Element} */ (target).closest("a");
    if (link && !link.target) uncover();
  };
  view.acceptDrops(frame);
}

/** Full screen, the panel would hide the page that a link or the agent leads to. */
const uncover = () => frame?.matches(":modal") && chat.setOpen(false);

function present() {
  const { launcher } = stage;
  const floating = frame instanceof HTMLDialogElement;
  const modal = floating && chat.open && phone.matches && frame.isConnected;
  const hadFocus = frame.matches(":focus-within");
  if (!wasOpen) opener = /** @type {HTMLElement} */ (document.activeElement);
  wasOpen = chat.open;
  launcher.ariaExpanded = String(chat.open);
  launcher.hidden = !floating || (chat.open && (modal || frame.dataset.placement !== "bubble"));
  launcher.classList.toggle("closed", !chat.open);
  ownHost.classList.toggle("closed", floating && !chat.open);
  document.body.classList.toggle("ago-chat-open", modal);
  frame.classList.toggle("full", modal);
  // Sites lift the launcher over their own bars, and the panel must not cover it.
  const lift = parseFloat(getComputedStyle(launcher).bottom);
  position.replaceSync(lift < innerHeight / 2 ? `:host { --lift: ${lift}px }` : "");
  if (frame instanceof HTMLDialogElement) {
    if (modal !== frame.matches(":modal")) {
      frame.close();
      if (modal) {
        frame.showModal();
        /** @type {HTMLElement} */ (frame.querySelector(".transcript")).focus();
      }
    }
    frame.open = chat.open;
    if (!chat.open && hadFocus) (launcher.checkVisibility() ? launcher : opener)?.focus();
  }
}

phone.addEventListener("change", () => view && present());
chat.subscribe(({ type }) => {
  if (type === "depart") uncover();
  if (view && chat.open !== wasOpen) present();
});

/** What is inside the panel: header, transcript or history, notices and the message box. */
class View {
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
    // It may belong to whoever was signed in before.
    if (chat.phase !== "ready") this.#closeHistory();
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
