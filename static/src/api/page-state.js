/** Lets the agent set a page's filters and the like, and read what the page then shows. */

import { byteSize, capped, MAX_RESULT_BYTES } from "../core/page/results.js";
import { until } from "../core/page/waiting.js";
import { allowsNull, conform } from "./schema.js";

/** @import { Needs } from "../core/parts.js" */
/** @import { ContextProvider, FunctionDefinition } from "../core/types.js" */
/** @import { Schema } from "./schema.js" */

/**
 * @typedef {object} Control
 * @property {string} name
 * @property {string} description
 * @property {Schema} schema
 * @property {boolean} [clearable] An empty string clears it.
 * @property {() => unknown} [get]
 * @property {(value: any) => any} set May return `{ result: "rejected", reason }` or `{ result: "unchanged" }`.
 */

/**
 * @typedef {object} PageStateOptions
 * @property {string} [functionName]
 * @property {boolean} [requiresApproval]
 * @property {{ description: string, get: () => unknown, isLoading?: () => boolean, maxResultBytes?: number }} [data]
 * @property {number} [settleTimeoutMs]
 */

/** A framework starts its reload a moment after the state has changed. */
const RELOAD_STARTS_MS = 100;

/**
 * The read-only function that goes with a data source: `readPageData`, or `readSortListData` for `sortList`.
 * @param {string} name
 */
export function companionOf(name) {
  const subject = name === "setPageState" ? "page" : name;
  return `read${subject.replace(/^./, (initial) => initial.toUpperCase())}Data`;
}

/** @param {Control[]} controls @param {Record<string, unknown>} values */
async function applyValues(controls, values) {
  /** @type {{ applied: string[], unchanged: string[] }} */
  const lists = { applied: [], unchanged: [] };
  /** @type {[string, string][]} */
  const rejected = [];
  for (const [name, given] of Object.entries(values)) {
    const control = controls.find((control) => control.name === name);
    // Models fill the arguments that they mean to leave alone with null or nothing, so only a control that asks gets those.
    const isNothing = given === null ? !allowsNull(control?.schema ?? {}) : given === "" && !control?.clearable;
    if (given === undefined || isNothing) continue;
    try {
      if (!control) throw new Error("This page has no such control.");
      const value = given === "" ? given : conform(control.schema, given);
      const isSame = control.get && JSON.stringify(control.get()) === JSON.stringify(value);
      const outcome = isSame ? { result: "unchanged" } : await control.set(value);
      if (outcome?.result === "rejected") throw new Error(outcome.reason);
      lists[outcome?.result === "unchanged" ? "unchanged" : "applied"].push(name);
    } catch (error) {
      rejected.push([name, error instanceof Error ? error.message : String(error)]);
    }
  }
  return { success: !rejected.length, ...lists, rejected: rejected.length ? Object.fromEntries(rejected) : undefined };
}

/** @param {Control} control */
function parameterOf({ description: own, schema, clearable }) {
  const description = allowsNull(schema) ? `${own} Null clears it, so leave it out to keep it.` : own;
  if (!clearable) return { ...schema, description };
  const choices = schema.enum && [...new Set([...schema.enum, ""])];
  return { ...schema, enum: choices, description: `${description} An empty string clears it.` };
}

/**
 * @param {Needs<"browser" | "page">} parts @param {string} name @param {Control[]} controls @param {PageStateOptions} options
 * @returns {{ definitions: FunctionDefinition[], context: ContextProvider }}
 */
export function pageState(
  { browser, page },
  name,
  controls,
  { data: source, requiresApproval, settleTimeoutMs = 10_000 },
) {
  /**
   * The data is cut on its own, so that the agent still learns what was applied.
   * @param {object} envelope
   */
  async function withData(envelope) {
    if (!source) return envelope;
    const maxBytes = source.maxResultBytes ?? page.config.maxFunctionResultBytes ?? MAX_RESULT_BYTES;
    try {
      await until(browser, () => source.isLoading?.(), RELOAD_STARTS_MS);
      await until(browser, () => !source.isLoading?.(), settleTimeoutMs);
      if (source.isLoading?.()) throw new Error("The page is still loading.");
      const room = maxBytes - byteSize({ ...envelope, data: 0 });
      return { ...envelope, data: capped((await source.get()) ?? null, room) };
    } catch (error) {
      return { ...envelope, data: { error: "page_data_unavailable", message: String(error) } };
    }
  }

  const returns = source ? ` Returns: ${source.description}` : "";
  const maxResultBytes = source?.maxResultBytes;
  /** @type {FunctionDefinition[]} */
  const definitions = [
    {
      name,
      description: `Change what this page shows. Give only what should change.${returns}`,
      parameters: {
        type: "object",
        properties: Object.fromEntries(controls.map((control) => [control.name, parameterOf(control)])),
      },
      handler: async (values) => withData(await applyValues(controls, values)),
      requiresApproval,
      maxResultBytes,
    },
  ];
  if (source) {
    definitions.push({
      name: companionOf(name),
      description: `Look at this page and change nothing.${returns}`,
      parameters: { type: "object", properties: {} },
      handler: () => withData({}),
      maxResultBytes,
    });
  }
  const readable = controls.filter((control) => control.get);
  const current = () => Object.fromEntries(readable.map((control) => [control.name, control.get?.()]));
  return {
    definitions,
    context: () =>
      readable.length ? { name: "Page state", description: `What ${name} can change.`, data: current() } : null,
  };
}
