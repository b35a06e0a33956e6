/**
 * Keeps the palette in step with the site's colours, however they are set: by the option, by the page's own CSS, or
 * by a switch that changes that CSS later. Relative colours would do this in CSS alone, but Safari 16.4 lacks them.
 */

import { h } from "./dom.js";
import { isDark, mix, paletteFor, themePaper } from "./palette.js";
import { setVariables } from "./styles.js";

const NAMES = [
  "background",
  "font",
  "button",
  "header",
  "agent-message",
  "agent-message-font",
  "user-message",
  "user-message-font",
];

/** Mixing brings any way of writing a colour to sRGB, and the transition tells of a change. */
export const PROBE_STYLES = NAMES.map(
  (name) => `.probe-${name}{color:color-mix(in srgb,var(--ago-${name},#0000) 100%,red);transition:color 1ms}`,
).join("");

/**
 * The colour of a probe as it would look on `paper`, or nothing if the site has not set it.
 * @type {(probe: Element, paper: number[]) => number[] | undefined}
 */
function colorOf(probe, paper) {
  const { color } = getComputedStyle(probe);
  const [red, green, blue, alpha = 1] = (color.match(/-?\d[\d.e-]*/g) ?? [0, 0, 0, 0]).map(Number);
  const scale = color.startsWith("rgb") ? 255 : 1;
  const channels = [red, green, blue].map((value) => Math.min(Math.max(value / scale, 0), 1));
  return alpha ? mix(channels, alpha, paper) : undefined;
}

export class Colors {
  #probes = NAMES.map((name) => h("i", "", { className: `probe-${name}` }));
  #systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  element = h("div", "unseen", { ontransitionend: () => this.update() }, ...this.#probes);

  constructor() {
    this.#systemIsDark.onchange = () => this.update();
  }

  update() {
    const { colorScheme } = getComputedStyle(this.element);
    const dark = colorScheme === "dark" || (colorScheme !== "light" && this.#systemIsDark.matches);
    const background = colorOf(this.#probes[0], themePaper(dark)) ?? themePaper(dark);
    const given = NAMES.map((name, index) => [name, colorOf(this.#probes[index], background)]);
    const palette = paletteFor(Object.fromEntries(given), dark);
    const values = Object.entries(palette).map(([name, color]) => [name, `rgb(${color.map((value) => value * 255)})`]);
    const paperScheme = isDark(palette["fitting-paper"]) ? "dark" : "light";
    setVariables({ ...Object.fromEntries(values), "paper-scheme": paperScheme });
  }
}
