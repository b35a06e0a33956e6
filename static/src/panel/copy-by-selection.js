/** Copying where the clipboard API is missing or refused. */

import { h } from "./dom.js";

/** @type {(text: string, button: HTMLElement) => boolean} */
export function copyBySelection(text, button) {
  const field = h("textarea", "unseen", { value: text, readOnly: true });
  button.after(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  button.focus();
  return copied;
}
