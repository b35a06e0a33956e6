/** The launcher and its teaser. They outlive page swaps, and fetch the panel when it is wanted. */

import { create } from "./elements.js";
import { fetchModule, preload } from "./files.js";
import css from "./launcher.css";
import { baseLanguage } from "./options.js";
import { isChatUnderWay, rememberDismissal, stored } from "./stored.js";
import { TRANSLATIONS } from "./strings.js";

/** @import { Intent, Options, Stage } from "./types.js" */

const TEASER_DELAY_MS = 1000;

/**
 * Returns the function that puts the launcher in the page, which is called again after each page swap.
 * @param {string} address The loader's own.
 * @param {Pick<Stage, "options" | "words">} settings Kept up to date by the caller.
 */
export function createLauncher(address, settings) {
  const sheet = new CSSStyleSheet();
  const wrapper = create("div", { id: "ago-wrapper" });
  const launcher = create("button", { id: "ago-chat-button", className: "closed" }, { "aria-expanded": "false" });
  const teaser = create("div", { id: "ago-prompt" });
  /** @type {Stage} */
  const stage = Object.assign(settings, { wrapper, launcher, tease, open: () => show("open") });
  /** @type {Promise<unknown> | undefined} */
  let fetching;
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
    return () => content.parentNode && teaser.remove();
  }

  function fetchPanel() {
    const language = baseLanguage(stage.options);
    if (TRANSLATIONS[language]) preload(address, `languages-${language}.js`);
    fetching ??= fetchModule(address, "panel.js").catch((error) => {
      fetching = undefined;
      throw error;
    });
    return fetching;
  }

  /** @param {Intent} [intent] */
  async function show(intent) {
    wanted = true;
    if (intent) teaser.remove();
    try {
      await fetchPanel();
      await /** @type {any} */ (customElements.get("ago-chat")).mount(stage, intent);
    } catch (/** @type {any} */ error) {
      console.error(error);
      const textContent = stage.words[error.code === "outdated" ? "outdated" : "loadFailed"];
      tease(create("span", { textContent }, { role: "alert" }));
    }
  }

  function showPrompt() {
    const { prompt } = stage.options;
    if (!prompt || wanted || teased || stored("sessionStorage")) return;
    teased = true;
    tease(create("button", { textContent: prompt, onclick: stage.open }));
  }

  wrapper.append(launcher);
  launcher.onclick = () => show("toggle");
  launcher.onpointerenter = launcher.onfocus = () => fetchPanel().catch(() => {});
  document.addEventListener("ago:open", stage.open);
  document.adoptedStyleSheets.push(sheet);

  /** @param {HTMLScriptElement} tag */
  function draw(tag) {
    const { options, words } = stage;
    const inline = options.placement === "inline";
    // Turbo and htmx restore pages from copies, which hold a dead copy of the widget.
    for (const other of document.querySelectorAll("#ago-wrapper")) if (other !== wrapper) other.remove();
    if (inline && document.body.contains(tag)) tag.after(wrapper);
    else if (wrapper.parentNode !== document.body) document.body.append(wrapper);
    wrapper.dataset.placement = options.placement;
    if (/^(ar|fa|he|ur)$/.test(baseLanguage(options))) wrapper.dir = "rtl";
    else wrapper.removeAttribute("dir");
    paint(sheet, options);
    launcher.hidden = inline;
    launcher.setAttribute("aria-label", words.launcher);
    launcher.replaceChildren(options.icon ? create("img", { src: options.icon, alt: "" }) : create("span"));

    const opened = /** @type {any} */ (window)[Symbol.for("ago.chat")]?.open;
    teaser.remove();
    if (wanted || inline || opened || isChatUnderWay(options)) show();
    else setTimeout(showPrompt, TEASER_DELAY_MS);
    if (options.nudges) fetchModule(address, "nudges.js").then((file) => file.mountNudges(stage), console.error);
  }

  return { wrapper, draw };
}

/** @type {(sheet: CSSStyleSheet, options: Options) => void} */
function paint(sheet, { theme, colors }) {
  sheet.replaceSync(`:where(#ago-wrapper,ago-chat){}${css}`);
  const { style } = /** @type {CSSStyleRule} */ (sheet.cssRules[0]);
  style.setProperty("--scheme", theme?.match(/light|dark/)?.[0] ?? "light dark");
  for (const [name, color] of Object.entries(colors ?? {})) {
    if (CSS.supports("color", color)) style.setProperty(`--ago-${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`, color);
  }
}
