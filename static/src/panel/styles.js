/** The panel's styles, as constructed sheets, which no content security policy refuses. */

/** @type {Set<string>} */
const texts = new Set();
const sheet = new CSSStyleSheet();

/**
 * Add a feature's rules to the panel, after those that it already has. Adding them again changes nothing.
 * @param {string} css
 */
export function addStyles(css) {
  if (texts.has(css)) return;
  texts.add(css);
  sheet.replaceSync([...texts].join(""));
}

/** @type {(root: ShadowRoot, ...more: CSSStyleSheet[]) => void} */
export function adoptStyles(root, ...more) {
  root.adoptedStyleSheets = [sheet, ...more];
}
