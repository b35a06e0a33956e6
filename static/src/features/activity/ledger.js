/** The context entry `activity:recent`: the last things that the visitor and the agent did on this page. */

/** @import { Invocation, Page } from "../../core/types.js" */
/** @typedef {{ ts: number, actor: "user" | "agent", name: string, summary: string, data?: unknown }} Activity */
/** @typedef {Partial<Activity> & Pick<Activity, "name" | "summary">} NewActivity */

const CONTEXT_KEY = "activity:recent";
const MAX_EVENTS = 10;
const MAX_CHARACTERS = 1000;
const MAX_ITEMS = 50;
/** The vendor's names for calls of the built-in functions. @type {Record<string, string | undefined>} */
const BUILT_IN = { navigateToPage: "navigate", setPageState: "page_state" };

/** @type {(key: string, value: unknown) => unknown} */
function shorten(_, value) {
  if (typeof value === "string" && value.length > MAX_CHARACTERS) {
    // Half of an emoji would have no UTF-8 form.
    return `${value.slice(0, MAX_CHARACTERS).replace(/[\ud800-\udbff]$/, "")}…`;
  }
  if (Array.isArray(value) && value.length > MAX_ITEMS) {
    return [...value.slice(0, MAX_ITEMS), `… and ${value.length - MAX_ITEMS} more`];
  }
  return value;
}

export class Ledger {
  /** @type {Activity[]} */
  events = [];
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /** @param {NewActivity} activity */
  record({ ts = Date.now(), actor = "user", name, summary, data }) {
    const page = this.#page;
    // The copy also keeps the event as it was, whatever the page does with its objects.
    const event = JSON.parse(JSON.stringify({ ts, actor, name, summary, data }, shorten));
    this.events = [...this.events, event].slice(-Math.max(1, page.config.maxActivityEntries ?? MAX_EVENTS));
    page.context.set(CONTEXT_KEY, () => ({
      name: "Recent activity",
      description: "What the visitor and you did on this page just now, oldest first.",
      data: { events: this.events },
    }));
    page.emit("activity:recorded", event);
  }

  /** @param {Invocation} call */
  recordCall({ functionName, arguments: values }) {
    this.record({
      actor: "agent",
      name: `agent.${BUILT_IN[functionName] ?? functionName}`,
      summary: `The agent called ${functionName}`,
      data: Object.keys(values).length ? { arguments: values } : undefined,
    });
  }

  clear() {
    this.events = [];
    this.#page.context.delete(CONTEXT_KEY);
  }
}
