/**
 * Make an element. ARIA goes in the attributes, because Firefox 115 has no properties for it.
 * @param {string} name
 * @param {object} [properties]
 * @param {Record<string, string>} [attributes]
 */
export function create(name, properties, attributes = {}) {
  // In a form of the page's, a button of no type would be the one that Enter presses.
  const element = Object.assign(document.createElement(name), name === "button" && { type: name }, properties);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

/**
 * Keep events from bubbling out of the widget. A page's scripts would take them for a shortcut, a press outside their
 * dialog or a turn of the wheel over the page. What a site has put in a slot is the page's own.
 * @param {Element} element
 * @param {string[]} others Besides those of a press. A click is never kept, since routers follow links by it.
 */
export function keepInside(element, ...others) {
  /** @param {Event} event */
  const stop = (event) => /** @type {Element} */ (event.target).closest("[slot]") || event.stopPropagation();
  for (const type of ["pointerdown", "mousedown", "touchstart", "focusin", ...others]) {
    element.addEventListener(type, stop, { passive: true });
  }
}
