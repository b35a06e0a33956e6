/** The widget's rules in the page itself, as constructed sheets, which no content security policy refuses. */

import { create } from "./elements.js";
import { preload } from "./files.js";
import css from "./launcher.css";

/** @param {Element} element */
function middleOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2].map(Math.round).join();
}

/** @param {string} address The loader's own. @param {HTMLElement} launcher */
export function createStyles(address, launcher) {
  /** @type {Record<string, CSSStyleSheet>} */
  const sheets = {};
  /** It stands unseen where the launcher does unless the site moves it. */
  const usualPlace = create("i");
  addStyles(css);
  const variables = addStyles(":where(#ago-wrapper,ago-chat){}".repeat(2));
  const [colorRule, placeRule] = /** @type {Iterable<CSSStyleRule>} */ (variables.cssRules);

  /** @param {string} text */
  function addStyles(text) {
    if (!sheets[text]) (sheets[text] = new CSSStyleSheet()).replaceSync(text);
    adopt();
    return sheets[text];
  }

  function adopt() {
    const adopted = document.adoptedStyleSheets;
    adopted.push(...Object.values(sheets).filter((sheet) => !adopted.includes(sheet)));
  }

  /** @param {import("./types.js").Options} options */
  function paint({ theme, colors }) {
    const { style } = colorRule;
    adopt();
    style.cssText = `--_scheme:${theme?.match(/light|dark/)?.[0] ?? "light dark"}`;
    for (const [name, color] of Object.entries(colors ?? {})) {
      if (CSS.supports("color", color))
        style.setProperty(`--ago-${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`, color);
    }
  }

  /** Keep the teaser and the panel beside the launcher, wherever the site has moved it. */
  async function followLauncher() {
    const isMoved = launcher.offsetWidth && middleOf(launcher) !== middleOf(usualPlace);
    const moved = isMoved && (await preload(address, "moved-launcher.js"));
    placeRule.style.cssText = moved ? moved.placeBeside(launcher) : "";
  }

  // A page that assigns `adoptedStyleSheets` drops our rules, and this element then loses its size.
  new ResizeObserver(() => requestAnimationFrame(adopt)).observe(usualPlace);
  return { usualPlace, addStyles, paint, followLauncher };
}
