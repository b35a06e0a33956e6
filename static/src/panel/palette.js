/** Works out the colours that a site leaves open, so that text is readable with any of them set. */

/** @typedef {number[]} Color Red, green and blue, each from 0 to 1. */

/** @type {(hex: number) => Color} */
const rgb = (hex) => [16, 8, 0].map((shift) => ((hex >> shift) & 255) / 255);
const WHITE = rgb(0xffffff);
const BLACK = rgb(0x000000);
const DARK_PAPER = rgb(0x181a20);
const DARK_INK = rgb(0x181a1d);
const LIGHT_INK = rgb(0xeff1f4);
const BLUE = rgb(0x3b4fd8);
const RED = rgb(0xf02d2d);
/** WCAG's level AA for text is 4.5. The rest allows for rounding. */
const READABLE = 4.55;

/** @type {(color: Color, share: number, other: Color) => Color} */
export const mix = (color, share, other) => color.map((value, index) => value * share + other[index] * (1 - share));

/** @param {Color} color */
function luminance(color) {
  const [red, green, blue] = color.map((value) =>
    value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4,
  );
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** @type {(one: Color, other: Color) => number} */
function contrast(one, other) {
  const ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/** @param {Color} color */
export const isDark = (color) => contrast(color, WHITE) > contrast(color, BLACK);

/**
 * The first of `wishes` that is readable with `color`, whichever of the two is the text. Failing that, black or white.
 * @type {(color: Color, ...wishes: Color[]) => Color}
 */
const readableWith = (color, ...wishes) =>
  wishes.find((wish) => contrast(color, wish) >= READABLE) ?? (isDark(color) ? WHITE : BLACK);

/** @param {boolean} dark */
export const themePaper = (dark) => (dark ? DARK_PAPER : WHITE);

/**
 * @param {Record<string, Color | undefined>} given The site's colours, by the names of their variables.
 * @param {boolean} dark Whether the theme is dark.
 * @returns {Record<string, Color>} Values for the variables of panel.css.
 */
export function paletteFor(given, dark) {
  const { background, font, header, button: accent = BLUE } = given;
  const paper = background ?? (font ? readableWith(font, themePaper(dark), themePaper(!dark)) : themePaper(dark));
  const ink = font ?? readableWith(paper, DARK_INK, LIGHT_INK);
  const tint = readableWith(ink, mix(ink, 0.055, paper), paper);
  const dangerFill = readableWith(ink, mix(RED, 0.09, paper), paper);

  const agentFont = given["agent-message-font"];
  const agentFill = given["agent-message"] ?? readableWith(agentFont ?? ink, tint);
  const userFont = given["user-message-font"];
  const userFill = given["user-message"] ?? (userFont ? readableWith(userFont, accent, tint) : accent);
  return {
    "fitting-paper": paper,
    "fitting-ink": ink,
    "default-accent": BLUE,
    tint,
    line: mix(ink, 0.14, paper),
    muted: readableWith(tint, mix(ink, 0.7, paper), ink),
    danger: readableWith(dangerFill, mix(RED, 0.62, ink), ink),
    "danger-fill": dangerFill,
    "on-accent": readableWith(accent),
    "on-header": header ? readableWith(header) : ink,
    "agent-fill": agentFill,
    "on-agent": readableWith(agentFill, ink),
    "user-fill": userFill,
    "on-user": readableWith(userFill),
  };
}
