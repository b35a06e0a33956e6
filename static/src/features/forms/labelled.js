/** The frame around a control: its label, its hint, and what is wrong with it. Forms and tickets share it. */

import { h, set } from "../../panel/dom.js";

const newId = () => `field-${Math.random().toString(36).slice(2)}`;

/**
 * @param {HTMLElement} control An input, a select, a text area, or a fieldset of them.
 * @param {{ label: string, required?: boolean, hint?: string }} words
 */
export function labelled(control, { label, required = false, hint = "" }) {
  const id = newId();
  const hintLine = h("p", "hint", { id: `${id}-hint`, dir: "auto" }, hint);
  const { line, showProblem } = problemLine(control);
  const caption = [label, required ? h("span", "", { ariaHidden: "true" }, " *") : ""];
  const element = h("div", "field", {}, control, hintLine, line);
  control.id = id;
  control.setAttribute("aria-describedby", `${line.id} ${hintLine.id}`);
  if (control instanceof HTMLFieldSetElement) control.prepend(h("legend", "", {}, ...caption));
  else {
    const isBox = control.matches("[type=checkbox]");
    element.prepend(
      isBox ? h("label", "choice", {}, control, ...caption) : h("label", "", { htmlFor: id }, ...caption),
    );
    set(control, { ariaRequired: String(required) });
  }
  return { element, showProblem };
}

/** The line that says what is wrong with a control, or with a group of them. @param {HTMLElement} control */
export function problemLine(control) {
  const line = h("p", "field-problem", { id: newId(), dir: "auto" });
  control.setAttribute("aria-describedby", line.id);
  return {
    line,
    /** @param {string} text Empty when all is well. */
    showProblem(text) {
      line.textContent = text;
      set(control, { ariaInvalid: text ? "true" : null });
    },
  };
}

/**
 * Takes the visitor to the first field that has a problem, and returns whether there is one.
 * @param {HTMLElement} form
 */
export function focusFirstProblem(form) {
  const wrong = form.querySelector("[aria-invalid]");
  if (!wrong) return false;
  // Focus alone would bring the control into view and leave its label out of sight.
  wrong.closest(".field")?.scrollIntoView({ block: "nearest" });
  focusWithin(wrong);
  return true;
}

/** @param {Element} element A control, or something that holds one. */
export function focusWithin(element) {
  const control = element.querySelector(":is(input, select, textarea, button):not([hidden] *)") ?? element;
  /** @type {HTMLElement} */ (control).focus();
}
