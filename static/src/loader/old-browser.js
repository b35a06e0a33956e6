/** What a browser fetches if it is too old for the widget. This file must use nothing new. */

import { create } from "./elements.js";
import { baseLanguage } from "./options.js";

/** A model made the translations. @type {Record<string, string | undefined>} */
const MESSAGES = {
  en: "The chat needs a newer browser.",
  fr: "Votre navigateur est trop ancien.",
  de: "Ihr Browser ist zu alt.",
  es: "El navegador es demasiado antiguo.",
  it: "Il browser è troppo vecchio.",
  pt: "O navegador é muito antigo.",
};

/**
 * Stand in for the launcher with a label that unfolds into the reason.
 * @param {Pick<import("./types.js").Stage, "options" | "words">} settings
 */
export function explainOldBrowser({ options, words }) {
  const message = words.oldBrowser ?? MESSAGES[baseLanguage(options)] ?? MESSAGES.en;
  const note = create("details", { id: "ago-wrapper" });
  note.append(create("summary", { textContent: words.launcher }), message);
  note.style.cssText = "position:fixed;bottom:20px;right:20px;padding:12px;border:1px solid;background:#fff;color:#000";
  document.addEventListener("ago:open", () => note.setAttribute("open", ""));
  document.querySelector("#ago-wrapper")?.remove();
  document.body.append(note);
}
