/** What the page around the chat provides: its options, functions, context and listeners. */

import { guarded } from "../model/errors.js";

/** @import { Browser } from "../parts.js" */
/** @import { Page } from "../types.js" */

/** @param {Browser} browser @returns {Page} */
export const createPage = (browser) => ({
  config: {},
  functions: new Map(),
  context: new Map(),
  contextFilters: new Set(),
  approvals: new Map(),
  handlers: new Map(),
  changedAt: 0,
  get options() {
    return Reflect.get(browser, Symbol.for("ago.options")) ?? {};
  },
  get agent() {
    return this.config.agent ?? this.config.defaultAgentId ?? this.options.agent ?? "";
  },
  emit(event, data) {
    for (const handler of [...(this.handlers.get(event) ?? [])]) guarded(() => handler(data));
  },
});
