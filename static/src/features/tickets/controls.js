/** The control for each type of ticket field. Each holds one text, as AGO's fields do. */

import { h } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { ENGLISH } from "../forms/strings.js";
import { chosenIn, isMultiple, SEPARATOR } from "./definition.js";

/** @import { CustomField, Option } from "./definition.js" */

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {() => string} read
 * @property {(value: string, options: Option[]) => void} show
 */

const t = translator(ENGLISH);

/** @type {Record<string, Partial<HTMLInputElement>>} */
const INPUTS = { date: { type: "date", max: "9999-12-31" }, integer: { dir: "ltr" }, decimal: { dir: "ltr" } };

/** @type {(field: CustomField) => Control} */
export function controlFor(field) {
  const { type, options } = field;
  if (type === "checkbox") return checkbox();
  if (options.length) return isMultiple(field) ? checkboxes() : select();
  if (type === "textarea") return holdingText(h("textarea", "control", { rows: 3, dir: "auto" }));
  return holdingText(h("input", "control", { dir: "auto", ...INPUTS[type] }));
}

/** @type {(element: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement) => Control} */
export const holdingText = (element) => ({
  element,
  read: () => element.value,
  show(text) {
    // Writing the same text again would move the caret.
    if (element.value !== text) element.value = text;
    // A picker hides what it cannot show, such as the agent's "last Tuesday".
    if (element.type === "date" && element.value !== text) Object.assign(element, { type: "text", value: text });
  },
});

/** @returns {Control} */
function checkbox() {
  const element = h("input", "", { type: "checkbox" });
  return { element, read: () => String(element.checked), show: (value) => (element.checked = value === "true") };
}

/**
 * Whether other options are on offer than when this was last asked. Drawing the same ones again would lose the focus.
 * @type {(element: HTMLElement, options: Option[]) => boolean}
 */
function haveChanged({ dataset }, options) {
  const before = dataset.listed;
  dataset.listed = JSON.stringify(options.map(({ value }) => value));
  return dataset.listed !== before;
}

/** @returns {Control} */
function select() {
  const element = h("select", "control");
  /** @param {Option[]} options */
  function list(options) {
    element.replaceChildren(h("option", "", { value: "" }, t("choose")));
    /** @type {Map<string, HTMLElement>} */
    const groups = new Map([["", element]]);
    for (const { group, name, value } of options) {
      const label = String(group ?? "");
      if (!groups.has(label)) groups.set(label, element.appendChild(h("optgroup", "", { label })));
      groups.get(label)?.append(h("option", "", { value }, String(name ?? value)));
    }
  }
  return {
    element,
    read: () => element.value,
    show(value, options) {
      if (haveChanged(element, options)) list(options);
      element.value = value;
    },
  };
}

/** @returns {Control} */
function checkboxes() {
  const list = h("div");
  const boxes = () => [...list.querySelectorAll("input")];
  /** @param {Option} option */
  const choice = ({ name, value }) =>
    h("label", "choice", {}, h("input", "", { type: "checkbox", value }), String(name ?? value));
  return {
    element: h("fieldset", "", {}, list),
    read: () =>
      boxes()
        .flatMap((box) => (box.checked ? box.value : []))
        .join(SEPARATOR),
    show(value, options) {
      if (haveChanged(list, options)) list.replaceChildren(...options.map(choice));
      for (const box of boxes()) box.checked = chosenIn(value).includes(box.value);
    },
  };
}
