/** The widget's options, from its tag and from the vendor's `window.AGO`. */

const JSON_OPTIONS = [
  "colors",
  "strings",
  "allowFiles",
  "imageHosts",
  "routes",
  "pageContext",
  "metadata",
  "starters",
  "home",
  "dictation",
  "nudges",
  "notifications",
];

/**
 * @param {HTMLScriptElement} tag
 * @param {Record<string, any>} vendor `window.AGO`.
 * @param {(options: object) => void} [adjust] Makes the changes that the page's own code has asked for.
 * @returns {import("./types.js").Options}
 */
export function readOptions({ dataset }, vendor, adjust) {
  const { title, prompt, icon, colors, notifications, notificationMessage } = vendor;
  const agent = vendor.agent ?? vendor.defaultAgent;
  /** @type {any} */
  const options = { title, prompt, icon, colors, notifications, notificationMessage, agent, ...dataset };
  for (const name of JSON_OPTIONS) {
    try {
      if (name in dataset) options[name] = JSON.parse(options[name] || "true");
    } catch {
      console.warn(`AGO: the option ${name} is not JSON, and is ignored.`);
      delete options[name];
    }
  }
  adjust?.(options);
  for (const name of ["theme", "placement"]) options[name] = options[name]?.trim().toLowerCase();
  if (vendor.metadata) options.metadata = { ...options.metadata, ...vendor.metadata };
  options.language = (options.language || document.documentElement.lang || "en").trim().replace("_", "-");
  return options;
}

/** `fr` for `fr-CA`. @param {import("./types.js").Options} options */
export const baseLanguage = ({ language }) => language.split("-")[0].toLowerCase();
