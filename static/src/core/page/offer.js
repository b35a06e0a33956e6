/** What the page offers the agent: its functions and its context. */

import { AgoError, guarded } from "../model/errors.js";
import { capped, MAX_RESULT_BYTES } from "./results.js";

/** @import { ContextEntry, ContextProvider, FunctionDefinition, Page } from "../types.js" */

/** @type {ContextProvider} */
export const browserPage = () => ({ name: "Browser page", data: { url: location.href, title: document.title } });

/** @param {Page} page */
export async function loadRoutes(page) {
  const { routes } = page.options;
  page.routed = routes?.length ? (await import("./navigation.js")).navigation(routes) : undefined;
}

/** The page's own navigation function wins over the `routes` option's. @param {Page} page */
const definitions = ({ functions, routed }) => [
  ...functions.values(),
  ...(routed && !functions.has(routed.definition.name) ? [routed.definition] : []),
];

/** @param {Page} page @param {string} name */
export const definitionOf = (page, name) => definitions(page).find((definition) => definition.name === name);

/** Each schema has `required`, since some backends read its absence as "all are required". @param {Page} page */
export const schemas = (page) =>
  definitions(page).map(({ name, description, parameters }) => ({
    name,
    description,
    parameters: { ...parameters, required: parameters.required ?? [] },
  }));

/**
 * Runs a function, and rejects with `function_error` if there is none or it throws.
 * @param {Page} page @param {string} name @param {FunctionDefinition | undefined} definition
 * @param {Record<string, any>} values @param {(go: () => unknown) => void} leave
 */
export async function execute(page, name, definition, values, leave) {
  try {
    if (!definition) throw new Error(`This page has no function "${name}".`);
    const result = (await definition.handler(values, { leave })) ?? null;
    return capped(result, definition.maxResultBytes ?? page.config.maxFunctionResultBytes ?? MAX_RESULT_BYTES);
  } catch (cause) {
    const error = new AgoError(cause instanceof Error ? cause.message : String(cause), "function_error");
    throw Object.assign(error, { functionName: name, originalError: cause });
  }
}

/** @param {Page} page */
export function contextSnapshot(page) {
  const providers = new Map([
    ["current-page", page.routed?.context],
    ["browser-page", page.options.pageContext ? browserPage : undefined],
    ...page.context,
  ]);
  /** @type {Record<string, ContextEntry>} */
  const entries = {};
  for (const [key, provider] of providers) {
    // Copying here finds an entry that has no JSON form, before it can fail the whole message.
    const entry = guarded(() => JSON.parse(JSON.stringify(provider?.() ?? null)));
    if (entry) entries[key] = entry;
  }
  return Object.keys(entries).length ? { entries } : null;
}

/** The fields that go with each continue. @param {Page} page */
export async function forContinue(page) {
  await loadRoutes(page);
  const functions = schemas(page);
  let entries = contextSnapshot(page)?.entries ?? {};
  for (const filter of page.contextFilters) entries = guarded(() => filter(entries)) ?? entries;
  return {
    client_functions: functions.length ? functions : undefined,
    client_context: Object.keys(entries).length ? { entries } : undefined,
  };
}

/**
 * The fields that go with a message. Placeholder mode is asked for by naming no mode.
 * @param {Page} page
 * @param {string} [mode]
 */
export async function forMessage(page, mode = page.config.clientFunctionsMode ?? "pause") {
  const fields = await forContinue(page);
  return { ...fields, client_functions_mode: fields.client_functions && mode === "pause" ? mode : undefined };
}
