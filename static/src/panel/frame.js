/** The box around the panel: where it stands, whether it is modal, and who has the focus. It outlives page swaps. */

import { Colors } from "./colors.js";
import { createContext } from "./context.js";
import { h, holdsFocus, set } from "./dom.js";
import { wording } from "./strings.js";
import { setVariables, sheet, variableSheet } from "./styles.js";
import { View } from "./view.js";

/** @import { Chat } from "../core/types.js" */
/** @import { Stage } from "../loader/types.js" */

/** A phone, or a window that is zoomed in until it has as little room. */
const SMALL_WINDOW = "(max-width: 480px), (max-height: 480px)";

export class Frame {
  #small = matchMedia(SMALL_WINDOW);
  #colors = new Colors();
  #lifetime = new AbortController();
  #ownHost = Object.assign(document.createElement("ago-chat"), { id: "ago-chatbot" });
  /** Whether a modal dialog of the page's would make the panel inert, were it not modal too. */
  #overDialog = false;
  #shown = false;
  /** Where the focus was in the page before the panel opened. @type {Element | null} */
  #opener = null;
  /** Where it is in the panel. A page swap drops it without a trace. @type {HTMLElement | undefined} */
  #focused;
  #chat;
  #stage;
  #context;
  #view;
  #element;

  /** @param {Chat} chat @param {Stage} stage */
  constructor(chat, stage) {
    const placement = stage.options.placement?.match(/^(left|right|inline)$/)?.[0] ?? "bubble";
    this.#chat = chat;
    this.#stage = stage;
    this.#context = createContext(chat, stage, this.#lifetime.signal, () => this.#view.focus());
    this.#view = new View(this.#context);
    this.#element = h(
      placement === "inline" ? "section" : "dialog",
      "panel",
      { lang: wording.locale, ariaLabel: this.#view.title },
      this.#colors.element,
      ...this.#view.nodes,
    );
    this.#element.dataset.placement = placement;
    setVariables({ display: placement === "inline" ? "block" : "contents" });
    this.#view.acceptDrops(this.#element);
    this.#listenInside();
    this.#listenOutside();
  }

  /** Put the panel in the page, or back in it: in the page's own `<ago-chat>`, if it is inline or that fills a slot. */
  place() {
    const { options, wrapper } = this.#stage;
    const element = this.#element;
    const inline = options.placement === "inline";
    const pagesHost = document.querySelector(inline ? "ago-chat:not(#ago-chatbot)" : "ago-chat>[slot]");
    // Sites look at the class of `#ago-chatbot`, so it stays for a floating panel.
    if (pagesHost && inline) this.#ownHost.remove();
    else if (!this.#ownHost.parentNode) wrapper.append(this.#ownHost);
    const root = /** @type {ShadowRoot} */ ((pagesHost?.closest("ago-chat") ?? this.#ownHost).shadowRoot);
    if (element.parentNode !== root) {
      root.adoptedStyleSheets = [sheet, variableSheet];
      root.replaceChildren(element);
    }
    element.dataset.theme = options.theme;
    element.dir = getComputedStyle(wrapper).direction;
    const focused = document.activeElement === document.body && this.#focused;
    this.#present();
    this.#view.restoreScroll();
    if (focused && focused.isConnected) focused.focus({ preventScroll: true });
  }

  /** Give the panel the focus. If it cannot take it, a modal dialog is in the way, and the panel goes above that. */
  async focus() {
    if (this.#takesFocus()) return;
    const pageDialogs = await import("./page-dialogs.js");
    if (this.#takesFocus()) return;
    this.#overDialog = true;
    this.#context.mount(pageDialogs, () => {
      this.#overDialog = false;
      this.#present();
    });
    this.#present();
    this.#view.focus();
  }

  #takesFocus() {
    this.#view.focus();
    return holdsFocus(this.#element) || !this.#element.matches("dialog[open]") || this.#lifetime.signal.aborted;
  }

  dispose() {
    this.#lifetime.abort();
    setVariables({ display: "" });
    this.#element.remove();
    this.#ownHost.remove();
  }

  #listenInside() {
    const element = this.#element;
    const close = () => this.#chat.setOpen(false);
    element.oncancel = ({ target }) => target === element && close();
    this.#stage.keepInside(element, "keydown", "keypress", "keyup", "input", "wheel", "touchmove", "touchend");
    element.onkeydown = ({ key, isComposing }) => void (key === "Escape" && !isComposing && close());
    element.onclick = ({ target }) => {
      const link = /** @type {Element} */ (target).closest("a");
      if (link && !link.target) this.#uncoverPage();
    };
    const noteFocus = () => {
      const active = /** @type {ShadowRoot} */ (element.getRootNode()).activeElement;
      this.#focused = holdsFocus(element) ? /** @type {HTMLElement} */ (active) : undefined;
    };
    element.addEventListener("focus", noteFocus, true);
    // By then, a swap that caused this has put the panel back and the focus with it.
    element.addEventListener("blur", () => setTimeout(noteFocus), true);
  }

  #listenOutside() {
    const { signal } = this.#lifetime;
    this.#small.addEventListener("change", () => this.#present(), { signal });
    for (const type of ["resize", "scroll"]) visualViewport?.addEventListener(type, fitVisibleArea, { signal });
    this.#standBesideScriptedDialogs();
    const unsubscribe = this.#chat.subscribe(({ type }) => {
      if (type === "depart") this.#uncoverPage();
      if (this.#chat.open !== this.#shown) this.#present();
    });
    signal.onabort = unsubscribe;
  }

  /** A scripted dialog, such as Bootstrap's or Radix's, listens on the document for what happens outside it. */
  #standBesideScriptedDialogs() {
    const { signal } = this.#lifetime;
    const element = this.#element;
    /** @param {any} node As the page sees it. */
    const isOurs = (node) => node?.shadowRoot === element.parentNode || this.#stage.wrapper.contains(node);
    const capturing = { signal, capture: true };
    // It pulls the focus back if it hears that it has arrived elsewhere, or that it is about to.
    addEventListener("focusin", (event) => isOurs(event.target) && event.stopPropagation(), capturing);
    /** @param {FocusEvent & { target: any }} event */
    const hideLeaving = (event) =>
      isOurs(event.relatedTarget) && event.target.closest("[role$=dialog]") && event.stopPropagation();
    // By this point the dialog's own fields have heard it.
    document.documentElement.addEventListener("focusout", hideLeaving, { signal });
    // It closes on an Escape that nobody has claimed, and hears the key before the panel does.
    /** @param {KeyboardEvent} event */
    const claimEscape = (event) =>
      event.key === "Escape" && !event.isComposing && element.matches("dialog:focus-within") && event.preventDefault();
    addEventListener("keydown", claimEscape, capturing);
  }

  /** While it is modal, the panel keeps the visitor from the page that a link or the agent leads to. */
  #uncoverPage() {
    if (this.#element.matches(":modal")) this.#chat.setOpen(false);
  }

  /** Bring the panel and the launcher in line with whether the chat is open. */
  #present() {
    const element = this.#element;
    const { launcher, followLauncher } = this.#stage;
    const { open } = this.#chat;
    const floating = element instanceof HTMLDialogElement;
    const showing = floating && open && element.isConnected;
    const full = showing && this.#small.matches;
    const hadFocus = holdsFocus(element);
    if (!this.#shown) this.#opener = document.activeElement;
    this.#shown = open;
    this.#overDialog &&= open;

    const hidden = !floating || full || (open && element.dataset.placement !== "bubble");
    set(launcher, { ariaExpanded: String(open), hidden });
    launcher.classList.toggle("closed", !open);
    this.#ownHost.classList.toggle("closed", floating && !open);
    document.body.classList.toggle("ago-chat-open", full);
    element.classList.toggle("full", full);
    followLauncher();
    fitVisibleArea();
    if (floating) this.#showDialog(element, full || (showing && this.#overDialog));
    this.#colors.update();
    if (floating && !open && hadFocus) this.#returnFocus();
  }

  /** @type {(dialog: HTMLDialogElement, modal: boolean) => void} */
  #showDialog(dialog, modal) {
    if (modal !== dialog.matches(":modal")) {
      const focused = holdsFocus(dialog) && this.#focused;
      dialog.close();
      if (modal) dialog.showModal();
      else dialog.open = this.#chat.open;
      if (focused) focused.focus();
      else if (modal) this.#view.focusTranscript();
    }
    dialog.open = this.#chat.open;
  }

  /** The launcher cannot take the focus if the site hides it, or a dialog covers it. */
  #returnFocus() {
    const { launcher } = this.#stage;
    launcher.focus();
    if (!holdsFocus(launcher)) /** @type {HTMLElement | null} */ (this.#opener)?.focus();
  }
}

/** A phone's keyboard covers part of the window without resizing it. Zooming in with two fingers is left alone. */
function fitVisibleArea() {
  const { height = innerHeight, offsetTop = 0, scale = 1 } = visualViewport ?? {};
  const covered = scale < 1.01 && innerHeight - height > 1;
  setVariables({
    "view-top": `${covered ? offsetTop : 0}px`,
    "view-height": covered ? `${height}px` : "100dvh",
    keyboard: `${covered ? innerHeight - height - offsetTop : 0}px`,
  });
}
