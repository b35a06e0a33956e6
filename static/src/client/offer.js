/** What the page offers the agent: its functions and its context. */

import { chat, guarded } from "./chat.js";
import { load } from "./http.js";

/** @import { ContextEntry, ContextProvider, Page } from "./types.js" */

/** @type {ContextProvider} */
export const browserPage = () => ({ name: "Browser page", data: { url: location.href, title: document.title } });

/** @param {Page} page */
export async function loadRoutes(page) {
  const { routes } = page.options;
  page.routed = routes?.length ? (await load("navigation")).navigation(routes) : undefined;
}

/**
 * The page's own navigation function wins over the `routes` option's.
 * @param {Page} page
 */
export const definitions = ({ functions, routed }) => [
  ...functions.values(),
  ...(routed && !functions.has(routed.definition.name) ? [routed.definition] : []),
];

/** @param {Page} page */
export const schemas = (page) =>
  definitions(page).map(({ name, description, parameters }) => ({ name, description, parameters }));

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

/**
 * The fields that go with each continue.
 * @param {Page} page
 */
export async function forContinue(page) {
  if (chat.turn?.own) page.offeredTo = chat.turn.message;
  await loadRoutes(page);
  const functions = schemas(page);
  return {
    client_functions: functions.length ? functions : undefined,
    client_context: contextSnapshot(page) ?? undefined,
  };
}

/**
 * Placeholder mode is asked for by naming no mode.
 * @param {Page} page
 * @param {string} [mode]
 */
export async function forMessage(page, mode = page.config.clientFunctionsMode ?? "pause") {
  const fields = await forContinue(page);
  return { ...fields, client_functions_mode: fields.client_functions && mode === "pause" ? mode : undefined };
}
