/** Fills in a page's form as a visitor could. A value that a field would drop or alter is refused, with the reason. */

import { readNumber, writeNumber } from "../forms/numbers.js";

const EDITABLE =
  ":is(input, select, textarea):not(:disabled, [readonly], [type=hidden], [type=file], [type=submit], [type=reset], [type=button])";
const YES = /^(true|yes|on|1)$/;
const NO = /^(false|no|off|0|)$/;

/** @param {string} text */
const loose = (text) => text.trim().replace(/\s+/g, " ").toLowerCase();

/** @param {HTMLInputElement} field */
const isBox = ({ type }) => type === "checkbox" || type === "radio";

/** @param {HTMLInputElement} field */
function isReachable(field) {
  // Sites often hide a box or a list, and draw their own by its label. A hidden text field is a trap for robots.
  const shownBy = isBox(field) || field.matches("select") ? [field, ...(field.labels ?? [])] : [field];
  return shownBy.some(isVisible) && field.matches(EDITABLE) && !field.closest("[inert]");
}

/** @param {Element} element */
function isVisible(element) {
  const isFoldedAway = element.closest("details:not([open]) > :not(summary)");
  if (isFoldedAway || !element.getClientRects().length || getComputedStyle(element).visibility !== "visible")
    return false;
  for (let layer = /** @type {Element | null} */ (element); layer; layer = layer.parentElement) {
    if (getComputedStyle(layer).opacity === "0") return false;
  }
  return true;
}

/** @type {(form: HTMLFormElement, name: string, value: unknown) => void} */
export function fill(form, name, value) {
  const controls = /** @type {HTMLInputElement[]} */ ([...form.elements]);
  const fields = controls.filter((field) => field.name === name && isReachable(field));
  if (!fields.length) throw new Error(`The form has no field "${name}" that can be filled in.`);
  const given = [value ?? []].flat();
  if (given.some((one) => typeof one === "object")) throw new Error(`"${name}" takes text, not an object.`);
  const wanted = given.map(String);
  const [first] = fields;
  const most = first.matches("[type=radio], select:not([multiple])") ? 1 : fields.length;
  if (wanted.length > most && !first.matches("select[multiple]"))
    throw new Error(`"${name}" takes at most ${most} of these values.`);
  if (isBox(first)) tick(fields, wanted);
  else if (first instanceof HTMLSelectElement) select(first, wanted);
  else fields.forEach((field, index) => type(field, textFor(field, given[index] ?? "")));
}

/**
 * A number field holds numbers as JSON writes them, and a text field as the page's readers do.
 * @type {(field: HTMLInputElement, value: unknown) => string}
 */
function textFor(field, value) {
  const { name } = field;
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new Error(`The number for "${name}" has too many digits. Give it as text.`);
  }
  if (field.type !== "number" && field.type !== "range") {
    const language = field.closest("[lang]")?.getAttribute("lang") ?? "";
    return typeof value === "number" ? writeNumber(value, language) : String(value);
  }
  if (typeof value !== "string") return String(value);
  // The agent may write in JSON's way or repeat the visitor's, so no language decides what "1.500" means.
  const { value: number, problem } = readNumber(value);
  if (problem?.values) {
    throw new Error(
      `"${value}" could mean ${problem.values.first} or ${problem.values.second}. Give "${name}" a JSON number.`,
    );
  }
  return problem || /^\s*-?\d+(\.\d+)?\s*$/.test(value) ? value : String(number);
}

/**
 * By exact value first, then by value or label in any letter case.
 * @template {{ value: string }} Choice
 * @param {string} name @param {Choice[]} choices @param {string[]} wanted @param {(choice: Choice) => string} labelOf
 */
function choose(name, choices, wanted, labelOf) {
  return wanted.map((text) => {
    const found =
      choices.find(({ value }) => value === text) ??
      choices.find((choice) => [choice.value, labelOf(choice)].some((one) => one && loose(one) === loose(text)));
    if (found) return found;
    throw new Error(`"${name}" has no choice "${text}". It has: ${choices.map(({ value }) => value).join(", ")}.`);
  });
}

/** @type {(boxes: HTMLInputElement[], wanted: string[]) => void} */
function tick(boxes, wanted) {
  const [{ name, type, value }] = boxes;
  const answer = loose(wanted[0] ?? "");
  if (type === "checkbox" && boxes.length === 1 && answer !== loose(value)) {
    if (YES.test(answer)) wanted = [value];
    else if (NO.test(answer)) wanted = [];
  }
  const chosen = choose(name, boxes, wanted, ({ labels }) => labels?.[0]?.textContent ?? "");
  const isWrong = (/** @type {HTMLInputElement} */ box) => box.checked !== chosen.includes(box);
  for (const box of type === "radio" ? chosen : boxes) if (isWrong(box)) box.click();
  if (boxes.some(isWrong)) throw new Error(`The page does not let "${name}" change in that way.`);
}

/** @type {(list: HTMLSelectElement, wanted: string[]) => void} */
function select(list, wanted) {
  const options = [...list.options];
  const enabled = options.filter((option) => !option.matches(":disabled"));
  const chosen = choose(list.name, enabled, list.multiple || wanted.length ? wanted : [""], ({ label }) => label);
  for (const option of options) option.selected = chosen.includes(option);
  changed(list);
}

/** @type {(field: HTMLInputElement, text: string) => void} */
function type(field, text) {
  const { name, minLength, maxLength } = field;
  // Browsers hold only a person's typing to these.
  if (maxLength >= 0 && text.length > maxLength) throw new Error(`"${name}" takes at most ${maxLength} characters.`);
  if (text && text.length < minLength) throw new Error(`"${name}" takes at least ${minLength} characters.`);
  const trial = /** @type {HTMLInputElement} */ (field.cloneNode());
  trial.value = field.matches("textarea, [type=password]") ? text : text.trim();
  // This type respells a valid value, and empties any other.
  const respelt = field.type === "datetime-local" && trial.value;
  const isKept = field.type === "password" ? trial.value === text : loose(trial.value) === loose(text);
  if (!respelt && !isKept) {
    throw new Error(`"${name}" is an HTML field of type ${field.type}, which cannot hold "${text}".`);
  }
  // Past the setter that React puts on the element, or it would take the event for no change.
  Reflect.set(Object.getPrototypeOf(field), "value", trial.value, field);
  changed(field);
}

/** @param {Element} field */
function changed(field) {
  for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, { bubbles: true }));
}
