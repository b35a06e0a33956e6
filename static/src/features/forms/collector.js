/** Named conversational forms: the agent fills one in as the visitor talks, and the page decides where it goes. */

import { AgoError, guarded } from "../../core/model/errors.js";
import { callsOf } from "../../core/model/messages.js";
import { pageChat } from "../../core/page-chat.js";
import { byteSize, KEEPALIVE_BYTES } from "../../core/page/results.js";
import { sift, statusOf } from "./requirements.js";
import { markSent, wasSent } from "./sent.js";

/** @import { AgoClient } from "../../api/client.js" */
/** @import { FunctionDefinition, ToolCall } from "../../core/types.js" */
/** @import { Schema, Values } from "./requirements.js" */

/** @typedef {{ values: Values, submitted: boolean, submitResult?: unknown }} State */
/** @typedef {{ ok: boolean, missing?: string[], result?: unknown, error?: string }} Submission */

/**
 * @typedef {object} FormOptions
 * @property {string} name Part of its functions' names.
 * @property {string} description Tells the agent what the form is for.
 * @property {Schema} schema
 * @property {string | false | null | { via: string, url?: string, handler?: (values: Values) => unknown }} [submit]
 *   Where it goes: an address, a handler, or AGO.
 * @property {Values} [initialValues]
 * @property {boolean} [autoSubmit] Whether it goes as soon as it is complete.
 */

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

/** @type {(url: string, values: Values) => Promise<unknown>} */
async function post(url, values) {
  const headers = { "content-type": "application/json" };
  const keepalive = byteSize(values) < KEEPALIVE_BYTES;
  const body = JSON.stringify(values);
  const response = await fetch(url, { method: "POST", headers, body, keepalive, credentials: "include" });
  if (!response.ok) throw new Error(`The form was refused, with status ${response.status}.`);
  return response.json().catch(() => undefined);
}

/**
 * A form that the agent fills in as the visitor talks. `install` offers it to the agent.
 * @param {FormOptions} options
 */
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
  const chat = pageChat();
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
    markSent(chat, name, true);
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
      if (isOnShow()) markSent(chat, name, store.get().submitted);
      chat.page.emit("form:error", { name, values, error });
      return { ok: false, error };
    }
  }

  const submit = () => (submitting ??= deliver().finally(() => (submitting = undefined)));

  /** Another tab may have sent it. */
  const hasGone = () => store.get().submitted || (!submitting && wasSent(chat, name));

  /** @param {Values} patch */
  function update(patch, maySubmit = true) {
    store.set({ ...store.get(), values: { ...store.get().values, ...patch }, submitted: hasGone() });
    return maySubmit && submitsItself && !store.get().submitted && getStatus().complete ? submit() : undefined;
  }

  /**
   * Rebuilds the values from a conversation's calls, and submits nothing.
   * @param {readonly ToolCall[]} calls
   */
  function hydrate(calls) {
    const state = { values: { ...initialValues }, submitted: wasSent(chat, name) };
    for (const call of calls) {
      const called = call.functionName ?? call.toolName;
      // An update that failed, over one wrong value or a refused submission, still recorded the rest.
      const isDone = call.status === "done";
      if (!isDone && call.status !== "failed") continue;
      const result = call.data?.result;
      if (called === `submit_${name}`) state.submitted ||= result?.ok ?? isDone;
      if (called !== `update_${name}`) continue;
      Object.assign(state.values, sift(schema, call.arguments ?? {}).values);
      // Where history keeps no result, assume that a complete form went, rather than send it twice.
      state.submitted ||= result?.submitted ?? (isDone && submitsItself && statusOf(schema, state.values).complete);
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
      markSent(chat, name, false);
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
          else if (type === "state" && store.get().submitted) markSent(chat, name, true);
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
