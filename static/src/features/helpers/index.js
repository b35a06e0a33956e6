/**
 * Ready-made browser functions, served as `<mount>/helpers.js`. None is on until the page registers it.
 * The agent chooses their arguments, and what it has read can steer it, so each checks what it is given.
 */

import { parseExactly } from "../forms/numbers.js";
import { fill } from "./fill.js";

/** @import { FunctionDefinition, FunctionHandler } from "../../core/types.js" */

/** The chat's own keys in storage begin with this. */
const PREFIX = "ago:";

const HIGHLIGHT_MS = 3000;
/** What a popover gets from the browser. Safari 16 and Firefox 115 have no popovers. */
const POPOVER_LOOK = {
  position: "fixed",
  inset: "0 0 auto",
  zIndex: "2147483647",
  width: "fit-content",
  margin: "auto",
  border: "solid",
  background: "Canvas",
  color: "CanvasText",
};

/** @param {string} description @param {string[]} [choices] */
const text = (description, choices) => ({ type: "string", description, enum: choices });

/**
 * @param {string} name @param {string} description @param {Record<string, object>} required
 * @param {Record<string, object>} optional @param {FunctionHandler} handler
 * @returns {FunctionDefinition}
 */
function helper(name, description, required, optional, handler) {
  return {
    name,
    description,
    parameters: { type: "object", properties: { ...required, ...optional }, required: Object.keys(required) },
    handler(values, call) {
      const missing = Object.keys(required).filter((key) => values[key] == null);
      if (missing.length) throw new Error(`Give ${missing.join(" and ")}.`);
      return handler(values, call);
    },
  };
}

/** @param {string} selector */
function find(selector) {
  const element = document.querySelector(selector);
  if (!element) throw new Error(`Nothing on this page matches ${selector}.`);
  return element;
}

/**
 * The guest id is a credential, and the rest is the chat's own. So are the vendor's keys.
 * @param {unknown} key
 */
function pageKey(key) {
  const name = String(key);
  if (name.startsWith(PREFIX) || name.startsWith("ago_")) throw new Error("That key belongs to the chat.");
  return name;
}

/** @param {unknown} value An object, or its JSON. @returns {Record<string, unknown>} */
const objectFrom = (value) => (typeof value === "string" ? parseExactly(value || "{}") : value) ?? {};

/** @returns {ScrollBehavior} */
const gentle = () => (matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth");

/**
 * The same function with the page's own handler.
 * @param {FunctionDefinition} definition
 * @param {FunctionHandler} handler
 */
export const withHandler = (definition, handler) => ({ ...definition, handler });

export const showToast = helper(
  "showToast",
  "Briefly show a short message over the page.",
  { message: text("What to say.") },
  {
    type: text("Its tone.", ["success", "error", "warning", "info"]),
    duration: { type: "number", description: "In milliseconds." },
  },
  ({ message, type, duration }) => {
    const toast = Object.assign(document.createElement("div"), { className: "ago-toast", popover: "manual" });
    toast.setAttribute("role", type === "error" ? "alert" : "status");
    toast.dataset.type = String(type ?? "info");
    document.body.append(toast);
    // eslint-disable-next-line no-restricted-properties -- The line after it is for browsers without popovers.
    if (toast.showPopover) toast.showPopover();
    else Object.assign(toast.style, POPOVER_LOOK);
    toast.textContent = String(message);
    // An animation places it without a style attribute or a sheet, which a strict policy would refuse.
    const look = { marginTop: "1rem", padding: "0.75rem 1rem", borderRadius: "0.5rem", borderWidth: "1px" };
    toast.animate([look, look], { fill: "both" });
    setTimeout(() => toast.remove(), Math.min(Number(duration) > 0 ? Number(duration) : 3000, 30_000));
    return { shown: true };
  },
);

export const showNotification = helper(
  "showNotification",
  "Show a system notification, if the visitor allows it.",
  { title: text("Its heading.") },
  { body: text("Its text.") },
  async ({ title, body }) => {
    if (!window.Notification || (await Notification.requestPermission()) !== "granted") {
      return { shown: false, error: "Notifications are not allowed here." };
    }
    new Notification(title, { body });
    return { shown: true };
  },
);

export const openUrl = helper(
  "openUrl",
  "Open a web page in a new tab.",
  { url: text("Its address.") },
  {},
  ({ url }) => {
    const { protocol, href } = new URL(url, location.href);
    if (!["http:", "https:"].includes(protocol)) throw new Error("Only http and https addresses can be opened.");
    window.open(href, "_blank", "noopener,noreferrer");
    return { opened: true };
  },
);

export const copyToClipboard = helper(
  "copyToClipboard",
  "Put text on the visitor's clipboard.",
  { text: text("What to copy.") },
  {},
  async (values) => {
    if (!navigator.clipboard) throw new Error("The clipboard needs an HTTPS page.");
    await navigator.clipboard.writeText(values.text);
    return { copied: true };
  },
);

const THEMES = ["light", "dark", "system"];

export const setTheme = helper(
  "setTheme",
  "Switch the site's colours.",
  { theme: text("Which.", THEMES) },
  {},
  (values) => {
    const theme = String(values.theme).trim().toLowerCase();
    if (!THEMES.includes(theme)) throw new Error(`Give one of: ${THEMES.join(", ")}.`);
    document.documentElement.dataset.theme = theme;
    document.documentElement.classList.toggle("dark", theme === "dark");
    return { theme, applied: true };
  },
);

export const showConfirmDialog = helper(
  "showConfirmDialog",
  "Ask the visitor a yes-or-no question in a dialog.",
  { message: text("The question.") },
  {},
  ({ message }) => ({ confirmed: confirm(message) }),
);

export const getUserLocation = helper(
  "getUserLocation",
  "Find where the visitor is, if they allow it.",
  {},
  {},
  () =>
    new Promise((resolve) =>
      navigator.geolocation.getCurrentPosition(
        ({ coords: { latitude, longitude, accuracy } }) => resolve({ latitude, longitude, accuracy }),
        ({ message }) => resolve({ error: message }),
        { timeout: 30_000 },
      ),
    ),
);

export const scrollToElement = helper(
  "scrollToElement",
  "Bring a part of the page into view.",
  { selector: text("A CSS selector.") },
  { behavior: text("How to move.", ["smooth", "instant"]) },
  ({ selector, behavior }) => {
    find(selector).scrollIntoView({ behavior: behavior === "instant" ? behavior : gentle() });
    return { scrolled: true };
  },
);

export const setLocalStorage = helper(
  "setLocalStorage",
  "Save a value in this browser.",
  { key: text("Its name."), value: text("What to save.") },
  {},
  ({ key, value }) => {
    localStorage.setItem(pageKey(key), typeof value === "string" ? value : JSON.stringify(value));
    return { stored: true };
  },
);

export const getLocalStorage = helper(
  "getLocalStorage",
  "Read a value that is saved in this browser.",
  { key: text("Its name.") },
  {},
  ({ key }) => {
    const value = localStorage.getItem(pageKey(key));
    return { key, value, found: value !== null };
  },
);

export const highlightElement = helper(
  "highlightElement",
  "Outline a part of the page for a few seconds.",
  { selector: text("A CSS selector.") },
  { color: text("A CSS colour.") },
  ({ selector, color }) => {
    const element = find(selector);
    const look = { outline: `3px solid ${CSS.supports("color", color) ? color : "Highlight"}`, outlineOffset: "2px" };
    element.scrollIntoView({ behavior: gentle(), block: "center" });
    element.animate([look, look], HIGHLIGHT_MS);
    return { highlighted: true };
  },
);

export const submitForm = helper(
  "submitForm",
  "Fill in a form on this page and send it.",
  { selector: text("A CSS selector for the form.") },
  { values: text("A JSON object of field names and values.") },
  async ({ selector, values }, { leave }) => {
    const form = find(selector);
    if (!(form instanceof HTMLFormElement)) throw new Error(`${selector} is not a form.`);
    for (const [name, value] of Object.entries(objectFrom(values))) {
      fill(form, name, value);
      // The page may answer by showing another field, or by enabling its button.
      await new Promise((resolve) => setTimeout(resolve));
    }
    const controls = /** @type {HTMLInputElement[]} */ ([...form.elements]);
    // The button that Enter would press. Its name and value are part of what is sent.
    const button = controls.find(({ type }) => type === "submit");
    const wrong = !form.noValidate && !button?.formNoValidate && controls.find((field) => !field.checkValidity());
    if (wrong) return { submitted: false, error: `${wrong.name}: ${wrong.validationMessage}` };
    if (button?.matches(":disabled")) return { submitted: false, error: "The form's button is disabled." };
    // Sending it may load another page, which would lose the result.
    leave(() => form.requestSubmit(button?.form === form ? button : null));
    return { submitted: true };
  },
);

export const trackEvent = helper(
  "trackEvent",
  "Record an event for the site's analytics.",
  { event: text("Its name.") },
  { properties: text("A JSON object of details.") },
  ({ event, properties }) => {
    document.dispatchEvent(new CustomEvent("ago:track", { detail: { event, properties: objectFrom(properties) } }));
    return { tracked: true, event };
  },
);
