import { add } from "./nodes.js";

/** A bulleted or numbered list. */
export class List {
  #element;
  #nextNumber;

  /**
   * @param {HTMLElement} element
   * @param {string} kind The last character of its markers. Another one starts another list.
   * @param {number} start
   */
  constructor(element, kind, start) {
    this.kind = kind;
    this.#element = element;
    this.#nextNumber = start;
    if (start !== 1) element.setAttribute("start", String(start));
  }

  addItem() {
    const digits = String(this.#nextNumber++).length;
    // Numbers hang in the list's padding, which has room for two digits.
    if (digits > 2 && this.#element.localName === "ol") this.#element.style.paddingInlineStart = `${digits + 1}ch`;
    return add(this.#element, "li");
  }
}
