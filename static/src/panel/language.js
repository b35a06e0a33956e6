/** Chooses the panel's words: English, under a translation, under the site's own. */

import { baseLanguage } from "../loader/options.js";
import { wording } from "./strings.js";

/** @type {Record<string, (() => Promise<{ WORDS: Record<string, string> }>) | undefined>} */
const TRANSLATIONS = {
  fr: () => import("../features/languages/fr.js"),
  de: () => import("../features/languages/de.js"),
  es: () => import("../features/languages/es.js"),
  it: () => import("../features/languages/it.js"),
  pt: () => import("../features/languages/pt.js"),
};

/**
 * If a translation cannot be fetched, English is better than no chat.
 * @param {import("./types.js").Options} options
 */
export async function fetchTranslation(options) {
  const module = await TRANSLATIONS[baseLanguage(options)]?.().catch(() => {});
  return module?.WORDS;
}

/** @type {(stage: import("../loader/types.js").Stage, translation?: Record<string, string>) => void} */
export function chooseWords({ options, words }, translation) {
  const { title, placeholder, language, strings } = options;
  wording.chosen = { ...translation, ...words, ...(title && { title }), ...(placeholder && { placeholder }) };
  // A site that replaces words on a page in another language has translated the panel itself.
  const translated = translation || baseLanguage(options) === "en" || Object.keys(strings ?? {}).length;
  try {
    wording.locale = translated ? Intl.getCanonicalLocales(language)[0] : "en";
  } catch {
    wording.locale = "en";
  }
}
