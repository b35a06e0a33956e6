/** Checks the site's triggers, and matches their conditions against the signals. */

/** @import { Conditions, Snapshot, Trigger } from "./types.js" */

const MINIMUMS = /** @type {const} */ (["idleMs", "dwellMs", "rageClicks", "routeBounces"]);
const WAITS = ["cooldownMs", "resurfaceAfterMs"];
const CONDITIONS = [...MINIMUMS, "route", "fieldErrors", "pageState"];

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Why a trigger cannot be used, if it cannot. A misspelt condition would otherwise nudge every visitor at once.
 * @param {any} trigger
 */
export function findProblem(trigger) {
  if (typeof trigger?.id !== "string" || !trigger.id) return "it has no id";
  const { when, intervene } = trigger;
  if (!isObject(when)) return "it has no `when`";
  const unknown = Object.keys(when).find((name) => !CONDITIONS.includes(name));
  if (unknown) return `${unknown} is not one of the conditions ${CONDITIONS.join(", ")}`;
  if (!isObject(when.fieldErrors ?? {})) return "fieldErrors does not give a count for each field";
  if (!isObject(when.pageState ?? {})) return "pageState does not give a value for each field";
  const numbers = [
    ...MINIMUMS.map((name) => [name, when[name]]),
    ...WAITS.map((name) => [name, trigger[name]]),
    ...Object.entries(when.fieldErrors ?? {}).map(([field, count]) => [`fieldErrors.${field}`, count]),
  ];
  const notANumber = numbers.find(([, value]) => typeof (value ?? 0) !== "number" || Number.isNaN(value));
  if (notANumber) return `${notANumber[0]} is not a number`;
  if (typeof (when.route ?? "") !== "string") return "route is not a path";
  if (intervene !== "agent" && !intervene?.message) return 'its `intervene` is neither "agent" nor has a message';
  const { action } = intervene;
  if (action && !action.label) return "its action has no label";
  if (action && !action.functionName && !action.setPageState) return "its action has no functionName or setPageState";
}

/** @type {(path: string) => string[]} */
const segmentsOf = (path) => path.trim().split("/").filter(Boolean);

/**
 * @param {string} pattern
 * @param {string} path
 */
export function matchesRoute(pattern, path) {
  if (pattern.trim() === "*") return true;
  const wanted = segmentsOf(pattern);
  const actual = segmentsOf(path);
  const fits = wanted.at(-1) === "*" ? actual.length >= wanted.length : actual.length === wanted.length;
  // The browser's path is percent-encoded, and a pattern such as /café usually is not.
  return fits && wanted.every((part, at) => /^(\*$|:)/.test(part) || [part, encodeURI(part)].includes(actual[at]));
}

/**
 * An object may have more keys than are wanted. A list must have the same items.
 * @param {unknown} actual
 * @param {unknown} wanted
 * @returns {boolean}
 */
function contains(actual, wanted) {
  if (!isObject(wanted)) return JSON.stringify(actual) === JSON.stringify(wanted);
  return isObject(actual) && Object.entries(wanted).every(([key, value]) => contains(actual[key], value));
}

/**
 * @param {Conditions} when
 * @param {Snapshot} signals
 */
export function matches(when, signals) {
  return (
    matchesRoute(when.route ?? "*", signals.route) &&
    MINIMUMS.every((name) => signals[name] >= (when[name] ?? 0)) &&
    Object.entries(when.fieldErrors ?? {}).every(([field, least]) => (signals.fieldErrors[field] ?? 0) >= least) &&
    contains(signals.pageState ?? {}, when.pageState ?? {})
  );
}
