/** Builds nodes, never markup, so that no content security policy or Trusted Types rule is in the way. */

const ICONS = {
  chat: "M8 4h8a5 5 0 0 1 5 5v4a5 5 0 0 1-5 5h-5l-4 3v-3a5 5 0 0 1-4-5V9a5 5 0 0 1 5-5z",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  clock: "M12 3a9 9 0 1 0 .01 0M12 7v5l3 2",
  up: "M12 19V5M6 11l6-6 6 6",
  down: "M12 5v14M6 13l6 6 6-6",
  stop: "M7 7h10v10H7zM9 9h6v6H9zM11 11h2v2h-2z",
  clip: "M18 8v8a6 6 0 0 1-12 0V6a4 4 0 0 1 8 0v10a2 2 0 0 1-4 0V8",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  check: "M5 13l4 4 10-10",
  thumb: "M3 11h4v9H3zM7 11l4-8c2 0 3 2 2 6h6l2 2-2 8-2 1H7",
};

/** Hebrew, Arabic and their neighbours, with their presentation forms. */
export const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

/**
 * Lays out an element that has right-to-left letters. Until the code for that has come, its first letter decides.
 * @param {HTMLElement} element
 */
export const arrangeText = (element, complete = true) =>
  import("./direction.js").then(({ arrange }) => arrange(element, complete), console.warn);

/** @param {HTMLElement} element */
function followText(element) {
  element.dir = "auto";
  if (RIGHT_TO_LEFT.test(element.textContent)) arrangeText(element);
}

/**
 * Set an element's properties. `role` and those that start with `aria` are written as attributes, because Firefox 115
 * does not reflect them. Null removes one.
 * @template {Element} Target
 * @param {Target} element
 * @param {Partial<Target>} [properties]
 */
export function set(element, properties) {
  for (const [name, value] of Object.entries(properties ?? {})) {
    const attribute = name.replace(/^aria/, "aria-").toLowerCase();
    if (!/^(aria|role)/.test(name)) Object.assign(element, { [name]: value });
    else if (value == null) element.removeAttribute(attribute);
    else if (element.getAttribute(attribute) !== value) element.setAttribute(attribute, value);
  }
  return element;
}

/**
 * Make an element. `classes` double as `::part` names. With `dir: "auto"` it takes the direction of its text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [classes]
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, classes, properties, ...children) {
  const element = set(document.createElement(tag), properties);
  if (classes) element.className = element.part.value = classes;
  element.append(...children);
  if (element.dir === "auto") followText(element);
  return element;
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** @type {(classes: string, label: string, onclick: (event: MouseEvent) => unknown) => HTMLButtonElement} */
export const button = (classes, label, onclick) => h("button", classes, { type: "button", onclick }, label);

/** @type {(name: keyof typeof ICONS, ...rest: Parameters<typeof button>) => HTMLButtonElement} */
export const iconButton = (name, classes, label, onclick) =>
  h("button", `icon-button ${classes}`, { type: "button", title: label, ariaLabel: label, onclick }, icon(name));

/** Whether the focus is in this element, even while the window has none. @param {Element} element */
export const holdsFocus = (element) =>
  element.contains(/** @type {ShadowRoot} */ (element.getRootNode()).activeElement);

/**
 * Change an element's text only if it is to differ, so that a live region does not repeat itself.
 * @type {(element: HTMLElement, text: string) => void}
 */
export function setText(element, text) {
  if (element.textContent === text) return;
  element.textContent = text;
  if (element.dir) followText(element);
}
