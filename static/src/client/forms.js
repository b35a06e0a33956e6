/** Named conversational forms: the agent fills one in as the visitor talks, and the page decides where it goes. */

import { byteSize, KEEPALIVE_BYTES } from "./calls.js";
import { chat, guarded } from "./chat.js";
import { AgoError } from "./http.js";
import { callsOf, itemsOf } from "./messages.js";
import { read, write } from "./storage.js";

/** @import { AgoClient } from "./ago.js" */
/** @import { FunctionDefinition, ToolCall } from "./types.js" */

/** @typedef {Record<string, any>} Values */
/** @typedef {{ properties: Record<string, any>, required?: string[] }} Schema */
/** @typedef {{ values: Values, submitted: boolean, submitResult?: unknown }} State */
/** @typedef {{ ok: boolean, missing?: string[], result?: unknown, error?: string }} Submission */

/**
 * @typedef {object} FormOptions
 * @property {string} name
 * @property {string} description
 * @property {Schema} schema
 * @property {string | false | null | { via: string, url?: string, handler?: (values: Values) => unknown }} [submit]
 * @property {Values} [initialValues]
 * @property {boolean} [autoSubmit]
 */

/** The forms that have gone, as `<conversation id>/<name>`. History learns of it too late, or never. */
const SENT = "ago:v1:forms";
const MAX_SENT = 100;

/** @type {Record<string, (a: number, b: number) => boolean>} */
const COMPARISONS = { ">": (a, b) => a > b, ">=": (a, b) => a >= b, "<": (a, b) => a < b, "<=": (a, b) => a <= b };

/** @param {unknown} value */
const isBlank = (value) => value == null || (typeof value === "string" && !value.trim());

/** @param {any} condition A `requiredWhen`. @param {Values} values @returns {boolean} */
function holds(condition, values) {
  const met = (/** @type {unknown} */ inner) => holds(inner, values);
  if (condition.anyOf) return condition.anyOf.some(met);
  if (condition.allOf) return condition.allOf.every(met);
  const value = values[condition.property];
  if (isBlank(value)) return false;
  if (condition.op) return COMPARISONS[condition.op]?.(Number(value), Number(condition.value)) ?? false;
  return [condition.value].flat().map(String).includes(String(value));
}

/** @param {Schema} schema @param {Values} values */
function statusOf({ properties, required = [] }, values) {
  const missing = [...new Set([...required, ...Object.keys(properties)])].filter((name) => {
    const condition = properties[name]?.requiredWhen;
    return isBlank(values[name]) && (condition ? holds(condition, values) : required.includes(name));
  });
  return { missing, complete: !missing.length };
}

/**
 * Sorts what the agent gave into typed values and the names of wrong ones.
 * @param {Schema} schema
 * @param {Values} given
 */
function sift({ properties }, given) {
  /** @type {Values} */
  const values = {};
  const invalid = [];
  for (const [name, raw] of Object.entries(given)) {
    if (!Object.hasOwn(properties, name)) continue;
    const { type, enum: choices } = properties[name];
    const text = String(raw).trim().toLowerCase();
    let value = raw;
    if (isBlank(raw)) value = null;
    else if (choices) value = choices.find((/** @type {unknown} */ choice) => String(choice).toLowerCase() === text);
    else if (type === "boolean") value = ["true", "false"].includes(text) ? text === "true" : undefined;
    else if (type === "number") value = Number.isFinite(Number(text)) ? Number(text) : undefined;
    else if (type === "integer") value = Number.isInteger(Number(text)) ? Number(text) : undefined;
    if (value === undefined) invalid.push(name);
    else values[name] = value;
  }
  return { values, invalid };
}

/** @param {State} state */
function createStore(state) {
  /** @type {Set<(state: State) => void>} */
  const listeners = new Set();
  return {
    get: () => state,
    /** @param {State} next */
    set(next) {
      state = next;
      for (const listener of [...listeners]) guarded(() => listener(state));
    },
    /** @param {(state: State) => void} listener */
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

/** @param {string} name */
const wasSent = (name) => itemsOf(read("localStorage", SENT)).includes(`${chat.conversationId}/${name}`);

/** @param {string} name @param {boolean} sent */
function markSent(name, sent) {
  if (!chat.conversationId || sent === wasSent(name)) return;
  const entry = `${chat.conversationId}/${name}`;
  const others = itemsOf(read("localStorage", SENT)).filter((other) => other !== entry);
  write("localStorage", SENT, sent ? [...others, entry].slice(-MAX_SENT) : others);
}

/** @param {string} url @param {Values} values */
async function post(url, values) {
  const headers = { "content-type": "application/json" };
  const keepalive = byteSize(values) < KEEPALIVE_BYTES;
  const body = JSON.stringify(values);
  const response = await fetch(url, { method: "POST", headers, body, keepalive, credentials: "include" });
  if (!response.ok) throw new Error(`The form was refused, with status ${response.status}.`);
  return response.json().catch(() => undefined);
}

/** @param {FormOptions} options */
export function createFormCollector({
  name,
  description,
  schema,
  submit: destination,
  initialValues = {},
  autoSubmit = true,
}) {
  if (!/^[\w-]{1,40}$/.test(name ?? "") || !schema?.properties) {
    const message = "A form needs a schema with properties, and a name of 1 to 40 letters, digits, _ or -.";
    throw new AgoError(message, "function_invalid_registration");
  }
  const target = destination && (typeof destination === "string" ? { via: "client", url: destination } : destination);
  const submitsItself = Boolean(target) && autoSubmit;
  const store = createStore({ values: { ...initialValues }, submitted: false });
  const getStatus = () => statusOf(schema, store.get().values);
  /** @type {AgoClient | undefined} */
  let client;
  /** @type {Promise<Submission> | undefined} */
  let submitting;

  /** @returns {Promise<Submission>} */
  async function deliver() {
    const { values } = store.get();
    const { missing, complete } = getStatus();
    if (!complete) return { ok: false, missing };
    if (!target) return { ok: false, error: "This form has nowhere to go." };
    if (!target.handler && !target.url && !client) {
      return { ok: false, error: "Install the form before submitting it through AGO." };
    }
    const { conversationId } = chat;
    const isOnShow = () => !conversationId || conversationId === chat.conversationId;
    // Before it goes, since the page may not live to hear the reply.
    markSent(name, true);
    try {
      let result;
      if (target.handler) result = await target.handler(values);
      else if (target.url) result = await post(target.url, values);
      else result = await client?.submitFormCollector(name, values);
      if (isOnShow()) store.set({ ...store.get(), submitted: true, submitResult: result });
      chat.page.emit("form:submitted", { name, values, result });
      return { ok: true, result };
    } catch (cause) {
      const error = cause instanceof Error ? cause.message : String(cause);
      if (isOnShow()) markSent(name, store.get().submitted);
      chat.page.emit("form:error", { name, values, error });
      return { ok: false, error };
    }
  }

  const submit = () => (submitting ??= deliver().finally(() => (submitting = undefined)));

  /** Another tab may have sent it. */
  const hasGone = () => store.get().submitted || (!submitting && wasSent(name));

  /** @param {Values} patch @param {boolean} [maySubmit] */
  function update(patch, maySubmit = true) {
    store.set({ ...store.get(), values: { ...store.get().values, ...patch }, submitted: hasGone() });
    return maySubmit && submitsItself && !store.get().submitted && getStatus().complete ? submit() : undefined;
  }

  /**
   * Rebuilds the values from a conversation's calls, and submits nothing.
   * @param {readonly ToolCall[]} calls
   */
  function hydrate(calls) {
    const state = { values: { ...initialValues }, submitted: wasSent(name) };
    for (const call of calls) {
      const called = (call.functionName ?? call.toolName).replace(/^client__/, "");
      if (call.status !== "done") continue;
      const result = call.data?.result;
      if (called === `submit_${name}`) state.submitted ||= result?.ok ?? true;
      if (called !== `update_${name}`) continue;
      Object.assign(state.values, sift(schema, call.arguments ?? {}).values);
      // Where history keeps no result, assume that a complete form went, rather than send it twice.
      state.submitted ||= result?.submitted ?? (submitsItself && statusOf(schema, state.values).complete);
    }
    store.set(state);
  }

  const properties = Object.entries(schema.properties).map(([key, field]) => [
    key,
    { ...field, requiredWhen: undefined },
  ]);
  /** @type {FunctionDefinition[]} */
  const functions = [
    {
      name: `update_${name}`,
      description: `Record answers for the form "${name}", and learn what is missing. ${description}`,
      parameters: { type: "object", properties: Object.fromEntries(properties) },
      async handler(given) {
        const { values, invalid } = sift(schema, given);
        const submission = await update(values, !invalid.length);
        const { submitted, values: all } = store.get();
        const problems = { invalid: invalid.length ? invalid : undefined, submitError: submission?.error };
        return { ok: !invalid.length, values: all, missing: getStatus().missing, submitted, ...problems };
      },
    },
  ];
  if (target && !submitsItself) {
    functions.push({
      name: `submit_${name}`,
      description: `Send the form "${name}", once it is complete and the visitor agrees.`,
      parameters: { type: "object", properties: {} },
      handler: () => (hasGone() ? { ok: true } : submit()),
    });
  }

  return {
    name,
    store,
    functions,
    hydrate,
    submit,
    getStatus,
    getValues: () => store.get().values,
    setValues: (/** @type {Values} */ patch) => void update(patch),
    reset() {
      markSent(name, false);
      hydrate([]);
    },

    /**
     * Offers the form to the agent, and returns the way to take it back.
     * @param {AgoClient} ago
     */
    install(ago) {
      client = ago;
      ago.register(functions);
      ago.setContext(`form:${name}:definition`, { name: `Form ${name}`, description, data: { schema }, stable: true });
      ago.addDynamicContext(`form:${name}`, () => {
        const { values, submitted } = store.get();
        const hint = `Ask only for what is missing, and record it with update_${name}.`;
        return { name: `Form ${name}, so far`, description: hint, data: { values, ...getStatus(), submitted } };
      });
      // The values belong to the conversation on show: they come back with it, and go with it or its viewer.
      let shown = chat.phase === "ready";
      const follow = () => {
        if (shown || chat.messages.length) hydrate(chat.messages.flatMap(callsOf));
        shown = chat.phase === "ready";
      };
      if (chat.messages.length) follow();
      const stops = [
        store.subscribe(() => ago.notifyContextChanged()),
        chat.subscribe(({ type }) => {
          if (type === "reset") follow();
          // A form may go before its conversation has an id.
          else if (type === "state" && store.get().submitted) markSent(name, true);
        }),
      ];
      return () => {
        for (const stop of stops) stop();
        for (const definition of functions) ago.unregisterFunction(definition.name);
        ago.removeContext(`form:${name}:definition`);
        ago.removeContext(`form:${name}`);
        client = undefined;
      };
    },
  };
}

/**
 * A form that is defined at AGO. What `options` gives wins.
 * @param {AgoClient} client
 * @param {Partial<FormOptions> & { name: string }} options
 */
export async function loadFormCollector(client, options) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return createFormCollector({ ...(await client.getFormCollector(options.name)), ...Object.fromEntries(given) });
}
