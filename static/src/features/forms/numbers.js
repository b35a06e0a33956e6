/** Numbers as people write them. One that could be read in two ways, or that JSON would round, is refused. */

/** @typedef {{ key: "invalidNumber" | "ambiguousNumber" | "tooManyDigits", values?: Record<string, string> }} Problem */
/** @typedef {{ value: number, problem?: undefined } | { value?: undefined, problem: Problem }} Reading */

/** The zeros of the digits that keyboards type: Arabic, Persian, Devanagari, Bengali, Thai and full-width. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0xff10];
/** @type {Record<string, string>} */
const SIGNS = { "−": "-", "－": "-", "＋": "+", "．": ".", "，": ",", "٫": ".", "٬": " ", "'": " ", "’": " " };

/** Digits in threes, or in the Indian way, with the same mark between all groups. */
const GROUPED = /^[1-9]\d{0,2}([ .,])\d{3}(\1\d{3})*$|^[1-9]\d?(,\d\d)+,\d{3}$/;
/** One mark before three digits: a thousand and more, or a fraction. */
const TWO_WAYS = /^[1-9]\d{0,2}([.,])\d{3}$/;

/** @param {string} character */
function toAscii(character) {
  const code = character.charCodeAt(0);
  const zero = ZEROS.find((first) => code >= first && code <= first + 9);
  return zero ? String(code - zero) : (SIGNS[character] ?? character.replace(/\s/, " "));
}

/**
 * The marks that a language writes before a fraction and between thousands. An unknown language has neither.
 * @param {string} [language]
 * @returns {{ decimal?: string, group?: string }}
 */
function marksOf(language = "") {
  try {
    const [locale] = Intl.NumberFormat.supportedLocalesOf(language.trim().replaceAll("_", "-"));
    if (!locale) return {};
    const parts = new Intl.NumberFormat(locale, { numberingSystem: "latn" }).formatToParts(1234567.5);
    const [decimal, group] = ["decimal", "group"].map((type) => parts.find((part) => part.type === type)?.value);
    // English without a region is read all over the world, also by people who write one and a half as "1,500".
    return locale === "en" ? { decimal } : { decimal, group };
  } catch {
    return {};
  }
}

/**
 * A number as a reader of `language` would type it.
 * @type {(value: number, language?: string) => string}
 */
export function writeNumber(value, language) {
  const plain = value.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 21 });
  return plain.replace(".", marksOf(language).decimal ?? ".");
}

/**
 * Whether JavaScript holds a number as it is written, in JSON's notation.
 * @param {string} written
 */
export function isExact(written) {
  const value = Number(written);
  /** @param {string} text */
  const digitsOf = (text) => text.replace(/e.*|\D/gi, "").replace(/^0+|(?<!0)0+$/g, "");
  return Math.abs(value) <= Number.MAX_SAFE_INTEGER && digitsOf(written) === digitsOf(String(value));
}

/**
 * `JSON.parse`, but it throws a `RangeError` rather than round a number.
 * @param {string} json
 */
export function parseExactly(json) {
  const value = JSON.parse(json);
  const tokens = json.match(/"(?:\\.|[^\\"])*"|-?\d[\d.e+-]*/gi) ?? [];
  const rounded = tokens.find((token) => token[0] !== '"' && !isExact(token));
  if (rounded) throw new RangeError(`${rounded} has too many digits for a number. Give it as text.`);
  return value;
}

/**
 * @param {string} typed
 * @param {{ language?: string, whole?: boolean }} options `whole` says that the field takes no fraction.
 * @returns {Reading}
 */
export function readNumber(typed, { language, whole = false } = {}) {
  const text = [...typed.trim()].map(toAscii).join("");
  const [, sign, digits] = text.match(/^([+-]?) ?([\d .,]+)$/) ?? [];
  const readings = digits ? readingsOf(digits, marksOf(language), whole).map((reading) => sign + reading) : [];
  if (!readings.length) return { problem: { key: "invalidNumber" } };
  if (readings.length > 1) {
    const [first, second] = readings.map((reading) => writeNumber(Number(reading), language));
    return { problem: { key: "ambiguousNumber", values: { first, second } } };
  }
  return isExact(readings[0]) ? { value: Number(readings[0]) } : { problem: { key: "tooManyDigits" } };
}

/**
 * What unsigned digits and marks can mean, in JSON's notation.
 * @type {(text: string, marks: ReturnType<typeof marksOf>, whole: boolean) => string[]}
 */
function readingsOf(text, { decimal, group }, whole) {
  const ungrouped = text.replace(/\D/g, "");
  const [, mark] = text.match(TWO_WAYS) ?? [];
  if (mark) {
    const fraction = text.replace(",", ".");
    // Nobody writes three decimals for a whole number, so there the language's own decimal mark is in doubt.
    if (mark === decimal) return whole ? [ungrouped, fraction] : [fraction];
    return mark === group || (whole && decimal) ? [ungrouped] : [ungrouped, fraction];
  }
  if (/^\d+$/.test(text) || GROUPED.test(text)) return [ungrouped];
  const [, before, point, after] = text.match(/^(.*)([.,])(\d*)$/) ?? [];
  const isNumber = point && ungrouped && !before.includes(point) && (/^\d*$/.test(before) || GROUPED.test(before));
  return isNumber ? [`${before.replace(/\D/g, "")}.${after}`] : [];
}
