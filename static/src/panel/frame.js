/** The box around the panel: where it stands, whether it is modal, and who has the focus. It outlives page swaps. */

import { Colors } from "./colors.js";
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
  #listeners = new AbortController();
  #ownHost = Object.assign(document.createElement("ago-chat"), { id: "ago-chatbot" });
  /** Whether a modal dialog of the page's would make the panel inert, were it not modal too. */
  #overDialog = false;
  /** One such dialog, unless a closed shadow root hides it. @type {Element | undefined} */
  #dialog;
  /** Sees it close, or leave the page without closing, as when a framework unmounts it. */
  #dialogWatcher = new MutationObserver(() => this.#leaveDialog());
  #shown = false;
  /** Where the focus was in the page before the panel opened. @type {Element | null} */
  #opener = null;
  /** Where it is in the panel. A page swap drops it without a trace. @type {HTMLElement | undefined} */
  #focused;
  #chat;
  #stage;
  #view;
  #element;

  /** @param {Chat} chat @param {Stage} stage */
  constructor(chat, stage) {
    const placement = stage.options.placement?.match(/^(left|right|inline)$/)?.[0] ?? "bubble";
    this.#chat = chat;
    this.#stage = stage;
    this.#view = new View(chat, stage.options);
    this.#element = h(
      placement === "inline" ? "section" : "dialog",
      "panel",
      { lang: wording.locale, ariaLabel: this.#view.title },
      this.#colors.element,
      ...this.#view.nodes,
    );
    this.#element.dataset.placement = placement;
    this.#ownHost.toggleAttribute("data-floating", placement !== "inline");
    this.#view.acceptDrops(this.#element);
    this.#listenInside();
    this.#listenOutside();
  }

  /** Put the panel in the page, or back in it: in the page's own `<ago-chat>` if it is inline and there is one. */
  place() {
    const { options, wrapper } = this.#stage;
    const element = this.#element;
    const slot = options.placement === "inline" && document.querySelector("ago-chat:not(#ago-chatbot)");
    if (slot) this.#ownHost.remove();
    else if (!this.#ownHost.parentNode) wrapper.append(this.#ownHost);
    const root = /** @type {ShadowRoot} */ ((slot || this.#ownHost).shadowRoot);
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
  focus() {
    this.#view.focus();
    if (holdsFocus(this.#element) || !(this.#element instanceof HTMLDialogElement)) return;
    this.#overDialog = true;
    this.#watchDialog();
    this.#element.close();
    this.#present();
    this.#view.focus();
  }

  dispose() {
    this.#listeners.abort();
    this.#dialogWatcher.disconnect();
    this.#view.dispose();
    this.#element.remove();
    this.#ownHost.remove();
  }

  #listenInside() {
    const element = this.#element;
    const close = () => this.#chat.setOpen(false);
    element.oncancel = ({ target }) => target === element && close();
    // Outside the shadow root, nobody can tell that this is typing: a page's shortcuts would fire.
    for (const type of ["keydown", "keypress", "keyup"]) {
      element.addEventListener(type, (event) => event.stopPropagation());
    }
    element.onkeydown = (event) => {
      if (event.key !== "Escape" || event.isComposing || event.defaultPrevented) return;
      // Or the same key would go on to close a dialog of the page's.
      if (element instanceof HTMLDialogElement) event.preventDefault();
      close();
    };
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
    const { signal } = this.#listeners;
    this.#small.addEventListener("change", () => this.#present(), { signal });
    for (const type of ["resize", "scroll"]) visualViewport?.addEventListener(type, fitVisibleArea, { signal });
    // A scripted modal, such as Bootstrap's, pulls the focus back if it hears that it has gone elsewhere.
    const hideOwnFocus = (/** @type {Event} */ event) => {
      const path = event.composedPath();
      if (path.includes(this.#element) || path.includes(this.#stage.wrapper)) event.stopPropagation();
    };
    addEventListener("focusin", hideOwnFocus, { signal, capture: true });
    const unsubscribe = this.#chat.subscribe(({ type }) => {
      if (type === "depart") this.#uncoverPage();
      if (this.#chat.open !== this.#shown) this.#present();
    });
    signal.onabort = unsubscribe;
  }

  #watchDialog() {
    this.#dialogWatcher.disconnect();
    this.#dialog = modalsIn(document).find((dialog) => dialog !== this.#element);
    // An observer does not look into shadow roots, so each one around the dialog is named.
    for (let root = this.#dialog?.getRootNode(); root; root = /** @type {ShadowRoot} */ (root).host?.getRootNode()) {
      this.#dialogWatcher.observe(root, { subtree: true, childList: true, attributeFilter: ["open"] });
    }
  }

  /** Were the panel to stay modal once the page's last dialog has gone, the page would take no clicks. */
  #leaveDialog() {
    if (!this.#dialog?.matches(":modal")) this.#watchDialog();
    if (this.#dialog) return;
    this.#overDialog = false;
    this.#present();
  }

  /** While it is modal, the panel keeps the visitor from the page that a link or the agent leads to. */
  #uncoverPage() {
    if (this.#element.matches(":modal")) this.#chat.setOpen(false);
  }

  /** Bring the panel and the launcher in line with whether the chat is open. */
  #present() {
    const element = this.#element;
    const { launcher } = this.#stage;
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
    // Sites lift the launcher over their own bars, and the panel must not cover it.
    const lift = parseFloat(getComputedStyle(launcher).bottom);
    setVariables({ lift: lift < innerHeight / 2 ? `${lift}px` : "" });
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

/** The modal dialogs under `root`, with those in its shadow roots. @type {(root: ParentNode) => Element[]} */
function modalsIn(root) {
  const shadows = [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => shadowRoot ?? []);
  return [...root.querySelectorAll(":modal"), ...shadows.flatMap(modalsIn)];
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
