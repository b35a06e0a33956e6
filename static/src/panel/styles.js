/** The panel's styles, as constructed sheets, which no content security policy refuses. */

/** @type {Set<string>} */
const added = new Set();
export const sheet = new CSSStyleSheet();
/** What scripts work out. It is apart from the rest, so that adding rules does not wipe it. */
export const variableSheet = new CSSStyleSheet();
variableSheet.replaceSync(":host{}");

/**
 * Add a feature's rules to the panel, after those that it already has. Adding them again changes nothing.
 * @param {string} css
 */
export function addStyles(css) {
  if (added.has(css)) return;
  added.add(css);
  sheet.replaceSync([...added].join(""));
}

/**
 * Set CSS variables for the panel.
 * @param {Record<string, string>} values By name, without the leading `--_`. An empty value unsets one.
 */
export function setVariables(values) {
  const { style } = /** @type {CSSStyleRule} */ (variableSheet.cssRules[0]);
  for (const [name, value] of Object.entries(values)) style.setProperty(`--_${name}`, value);
}
