/** The launcher and its teaser. They outlive page swaps, and fetch the panel when it is wanted. */

import { create, keepInside } from "./elements.js";
import { fetchModule, preload } from "./files.js";
import { baseLanguage } from "./options.js";
import { awaitsSignIn, isChatUnderWay, rememberDismissal, stored } from "./stored.js";
import { TRANSLATIONS } from "./strings.js";
import { createStyles } from "./styles.js";

/** @import { Intent, Stage } from "./types.js" */

const TEASER_DELAY_MS = 1000;

/**
 * Returns the function that puts the widget in the page or takes it out, after each page swap or change of options.
 * @param {string} address The loader's own.
 * @param {Pick<Stage, "options" | "words">} settings Kept up to date by the caller.
 */
export function createLauncher(address, settings) {
  const wrapper = create("div", { id: "ago-wrapper" });
  const launcher = create("button", { id: "ago-chat-button", className: "closed" }, { "aria-expanded": "false" });
  const teaser = create("div", { id: "ago-prompt" });
  const styles = createStyles(address, launcher);
  /** @type {Stage} */
  const stage = Object.assign(settings, styles, { wrapper, launcher, keepInside, tease, open: () => show("open") });
  const prompt = create("button", { onclick: stage.open });
  let wanted = false;
  let teased = false;

  /** @type {Stage["tease"]} */
  function tease(content, onDismiss = rememberDismissal) {
    const close = create("button", { id: "ago-prompt-close", textContent: "✕" }, { "aria-label": stage.words.dismiss });
    close.onclick = () => {
      onDismiss();
      teaser.remove();
      launcher.focus();
    };
    teaser.replaceChildren(content, close);
    launcher.before(teaser);
    styles.followLauncher();
    return () => content.parentNode && teaser.remove();
  }

  /** Gives the class of `<ago-chat>`. @returns {Promise<any>} */
  async function fetchPanel() {
    const language = baseLanguage(stage.options);
    if (TRANSLATIONS[language]) preload(address, `languages-${language}.js`);
    if (!customElements.get("ago-chat")) await fetchModule(address, "panel.js");
    return customElements.get("ago-chat");
  }

  /** @param {Intent} [intent] */
  async function show(intent) {
    wanted = true;
    if (intent) teaser.remove();
    try {
      await (await fetchPanel()).mount(stage, intent);
    } catch (/** @type {any} */ error) {
      console.error(error);
      const textContent = stage.words[error.status === 410 || error.code === "outdated" ? "outdated" : "loadFailed"];
      tease(create("span", { textContent }, { role: "alert" }));
    }
  }

  function showPrompt() {
    if (!stage.options.prompt || stage.options.hidden || wanted || teased || stored("sessionStorage")) return;
    teased = true;
    tease(prompt);
  }

  wrapper.append(styles.usualPlace, launcher);
  keepInside(wrapper);
  // Until something stands beside it, it does not matter where the launcher is.
  const follow = () => (wanted || teaser.parentNode) && styles.followLauncher();
  launcher.ontransitionend = follow;
  addEventListener("resize", follow);
  launcher.onclick = () => show("toggle");
  launcher.onpointerenter = launcher.onfocus = () => fetchPanel().catch(() => {});
  document.addEventListener("ago:open", stage.open);
  document.addEventListener("ago:waiting", () => wanted || show());
  document.addEventListener("ago:identity", lookForSignIn);

  /** @param {HTMLScriptElement} [tag] */
  function draw(tag) {
    const { hidden, prompt: text = "", nudges } = stage.options;
    if (hidden || !wrapper.isConnected || (prompt.parentNode && !text)) teaser.remove();
    wrapper.hidden = Boolean(hidden);
    prompt.textContent = text;
    if (tag) place(tag);
    lookForSignIn();
    if (hidden) return;
    if (isPanelWanted()) show();
    else setTimeout(showPrompt, TEASER_DELAY_MS);
    if (nudges) fetchModule(address, "nudges.js").then((feature) => feature.mount(stage), console.error);
  }

  /** The core asks who is here as soon as it is made, and the panel stays unfetched. */
  function lookForSignIn() {
    if (awaitsSignIn()) fetchModule(address, "chat.js").then((file) => file.pageChat(), console.error);
  }

  function isPanelWanted() {
    const opened = /** @type {any} */ (window)[Symbol.for("ago.chat")]?.open;
    return wanted || opened || stage.options.placement === "inline" || isChatUnderWay(stage.options);
  }

  /** @param {HTMLScriptElement} tag */
  function place(tag) {
    const { options, words } = stage;
    const inline = options.placement === "inline";
    // Turbo and htmx restore pages from copies, which hold a dead copy of the widget.
    for (const other of document.querySelectorAll("#ago-wrapper")) if (other !== wrapper) other.remove();
    if (inline && document.body.contains(tag)) tag.after(wrapper);
    else if (wrapper.parentNode !== document.body) document.body.append(wrapper);
    wrapper.dataset.placement = options.placement;
    wrapper.dir = /^(ar|fa|he|ur)$/.test(baseLanguage(options)) ? "rtl" : "";
    styles.paint(options);
    launcher.hidden = inline;
    launcher.setAttribute("aria-label", words.launcher);
    launcher.replaceChildren(options.icon ? create("img", { src: options.icon, alt: "" }) : create("span"));
  }

  return { wrapper, draw };
}
