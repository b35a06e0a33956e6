/** The context entry `activity:recent`: the last things that the visitor and the agent did on this page. */

import { statusOfOutcome } from "../../core/model/messages.js";
import { followViewer } from "./viewers.js";

/** @import { Chat, Invocation, Page } from "../../core/types.js" */
/** @typedef {{ ts: number, actor: "user" | "agent", name: string, summary: string, data?: unknown }} Activity */
/** @typedef {Partial<Activity> & Pick<Activity, "name" | "summary">} NewActivity */

const CONTEXT_KEY = "activity:recent";
const MAX_EVENTS = 10;
const MAX_CHARACTERS = 1000;
const MAX_ITEMS = 50;
/** The vendor's names for calls of the built-in functions. @type {Record<string, string | undefined>} */
const BUILT_IN = { navigateToPage: "navigate", setPageState: "page_state" };
/** @type {Record<string, (name: string) => string>} */
const OUTCOMES = {
  done: (name) => `The agent called ${name}`,
  failed: (name) => `The agent called ${name}, which failed`,
  rejected: (name) => `The agent asked to call ${name}. The visitor declined, so it did not run`,
};

/** @param {unknown} value */
function shorten(value) {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "string" && value.length > MAX_CHARACTERS) {
    // Half of an emoji would have no UTF-8 form.
    return `${value.slice(0, MAX_CHARACTERS).replace(/[\ud800-\udbff]$/, "")}…`;
  }
  if (Array.isArray(value) && value.length > MAX_ITEMS) {
    return [...value.slice(0, MAX_ITEMS), `… and ${value.length - MAX_ITEMS} more`];
  }
  return value;
}

/**
 * A short copy in JSON's types, which stays as it is whatever the page does with its objects.
 * @param {Activity} activity
 * @returns {Activity}
 */
function copyOf(activity) {
  /** The values that lead down to the one being copied. @type {{ value: unknown, short: unknown }[]} */
  const path = [];
  const text = JSON.stringify(activity, function (_, value) {
    path.length = path.findLastIndex(({ short }) => short === this) + 1;
    if (typeof value === "object" && path.some((step) => step.value === value)) return "… circular";
    const short = shorten(value);
    path.push({ value, short });
    return short;
  });
  return JSON.parse(text);
}

/** The page's one ledger, which the page API and cards share. It is emptied for another visitor. @param {Chat} chat */
export function ledgerOf(chat) {
  const { page } = chat;
  if (page.ledger) return page.ledger;
  const ledger = (page.ledger = new Ledger(page));
  followViewer(chat, (_, before) => before && ledger.clear());
  return ledger;
}

export class Ledger {
  /** @type {Activity[]} */
  events = [];
  /** The calls that have no outcome yet, by id. @type {Map<string, { event: Activity, functionName: string }>} */
  #openCalls = new Map();
  #page;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
  }

  /** @param {NewActivity} activity */
  record({ ts = Date.now(), actor = "user", name, summary, data }) {
    const page = this.#page;
    const event = copyOf({ ts, actor, name, summary, data });
    const wanted = Number(page.config.maxActivityEntries ?? MAX_EVENTS);
    this.events = [...this.events, event].slice(Number.isFinite(wanted) ? -Math.max(1, wanted) : -MAX_EVENTS);
    page.context.set(CONTEXT_KEY, () => ({
      name: "Recent activity",
      description: "What the visitor and you did on this page just now, oldest first.",
      data: { events: this.events },
    }));
    page.emit("activity:recorded", event);
    return event;
  }

  /** @param {Invocation} call */
  recordCall({ invocationId, functionName, arguments: values }) {
    const event = this.record({
      actor: "agent",
      name: `agent.${BUILT_IN[functionName] ?? functionName}`,
      summary: `The agent asked to call ${functionName}, with no outcome so far`,
      data: Object.keys(values).length ? { arguments: values } : undefined,
    });
    this.#openCalls.set(invocationId, { event, functionName });
  }

  /** @param {{ invocationId: string, result?: unknown, error?: string }} outcome */
  recordOutcome(outcome) {
    const call = this.#openCalls.get(outcome.invocationId);
    this.#openCalls.delete(outcome.invocationId);
    if (call) call.event.summary = OUTCOMES[statusOfOutcome(outcome)](call.functionName);
  }

  clear() {
    this.#openCalls.clear();
    this.events = [];
    this.#page.context.delete(CONTEXT_KEY);
  }
}
