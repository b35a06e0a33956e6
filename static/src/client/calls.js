/** Runs the browser functions that the agent calls, hands in their results, and continues the paused turn. */

import { AgoError, backOff, isTransient, load, pathTo } from "./http.js";

/** @import { Turn } from "./turn.js" */
/** @import { Page, ToolPart } from "./types.js" */

export const MAX_RESULT_BYTES = 50_000;
/** Browsers refuse a larger request that is to outlive its page. */
export const KEEPALIVE_BYTES = 30_000;
const SUBMIT_ATTEMPTS = 8;
const CONTINUE_ATTEMPTS = 5;
const LOAD_MS = 5000;
const QUIET_MS = 150;
const ROUTER_MS = 2000;
const UNLOAD_MS = 30_000;

/** @param {unknown} value */
export const byteSize = (value) => new TextEncoder().encode(JSON.stringify(value)).length;

/** @param {() => unknown} condition @param {number} limit In milliseconds. */
export async function until(condition, limit) {
  const deadline = performance.now() + limit;
  while (!condition() && performance.now() < deadline) await new Promise((resolve) => setTimeout(resolve, 25));
}

/**
 * The page has loaded and has stopped registering functions.
 * @param {Page} page
 */
const settled = (page) =>
  until(() => document.readyState === "complete" && performance.now() - page.changedAt > QUIET_MS, LOAD_MS);

/**
 * A result that is too large becomes a preview that fits.
 * @param {unknown} result
 * @param {number} maxBytes
 */
export function capped(result, maxBytes) {
  const originalBytes = byteSize(result);
  if (originalBytes <= maxBytes) return result;
  const hint = "The result was too large. Ask for less.";
  const cut = { truncated: true, originalBytes, maxBytes, hint, preview: JSON.stringify(result).slice(0, 2000) };
  while (cut.preview && byteSize(cut) > maxBytes) cut.preview = cut.preview.slice(0, cut.preview.length >> 1);
  // Half of an emoji is not text that AGO can store.
  cut.preview = cut.preview.replace(/[\ud800-\udbff]$/, "");
  return cut;
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {Record<string, any>} values
 * @param {(go: () => unknown) => void} leave
 */
export async function execute(page, name, values, leave) {
  try {
    const offer = await load("offer");
    await offer.loadRoutes(page);
    const definition = offer.definitions(page).find((definition) => definition.name === name);
    if (!definition) throw new Error(`This page has no function "${name}".`);
    const result = (await definition.handler(values, { leave })) ?? null;
    return capped(result, definition.maxResultBytes ?? page.config.maxFunctionResultBytes ?? MAX_RESULT_BYTES);
  } catch (cause) {
    const error = new AgoError(cause instanceof Error ? cause.message : String(cause), "function_error");
    throw Object.assign(error, { functionName: name, originalError: cause });
  }
}

/**
 * How a call went. AGO marks it `done`, whatever its result says.
 * @param {{ result?: any, error?: string }} outcome
 */
export function statusOf({ result, error }) {
  if (result?.approved === false && result.reason === "user_rejected") return "rejected";
  return error || result?.success === false ? "failed" : "done";
}

/** @param {Turn} turn @returns {import("./types.js").Calls} */
const stateOf = (turn) => (turn.calls ??= { taken: new Map(), owed: 0, refusedContinues: 0 });

/**
 * Runs a call once, if it is a browser function's and AGO still waits for it.
 * @param {Turn} turn
 * @param {string} id
 */
export function takeOn(turn, id) {
  const state = stateOf(turn);
  const part = turn.answer.tools.get(id);
  if (!turn.own || state.taken.has(id) || part?.call.type !== "client_function") return;
  if (!["waiting_input", "running", ""].includes(part.call.status)) return;
  state.owed++;
  state.taken.set(
    id,
    run(turn, part).catch((error) => turn.end(error)),
  );
}

/** @param {Turn} turn @param {ToolPart} part */
async function run(turn, part) {
  const state = stateOf(turn);
  const { chat, message, signal } = turn;
  const { page } = chat;
  const { id, functionName = part.call.toolName } = part.call;
  const invocation = {
    invocationId: id,
    functionName,
    arguments: part.call.arguments ?? {},
    conversationId: message.conversationId,
  };
  /** @param {string} status */
  const mark = (status) => chat.updateCall(message, part, { ...part.call, status });

  // A call that comes while the page is being left belongs to the next one.
  await state.departing;
  await settled(page);
  if (signal.aborted) return;
  page.emit("function:invoke", invocation);
  let approved = true;
  if (needsApproval(page, invocation)) {
    approved = await new Promise((resolve) => {
      chat.approvals.set(id, resolve);
      signal.addEventListener("abort", () => resolve(false));
      mark("waiting_approval");
      page.emit("function:awaiting-approval", invocation);
    });
    chat.approvals.delete(id);
    if (signal.aborted) return;
  }

  mark(approved ? "running" : "rejected");
  /** @type {{ result?: unknown, error?: string }} */
  let outcome = { result: { approved: false, reason: "user_rejected" } };
  if (approved) {
    outcome = await execute(page, functionName, invocation.arguments, (go) => (state.departure = go)).then(
      (result) => ({ result }),
      (error) => ({ error: error.message || "The function failed." }),
    );
    if (signal.aborted) return;
    mark(statusOf(outcome));
  }
  page.emit("function:result", { invocationId: id, result: undefined, ...outcome });
  await submit(turn, id, outcome);
  if (--state.owed === 0 && state.departure && !signal.aborted) await (state.departing = depart(turn));
}

/**
 * A policy that throws asks the visitor.
 * @param {Page} page
 * @param {import("./types.js").Invocation} invocation
 */
function needsApproval(page, invocation) {
  try {
    return page.functions.get(invocation.functionName)?.requiresApproval || page.config.approvalPolicy?.(invocation);
  } catch (error) {
    reportError(error);
    return true;
  }
}

/**
 * The function has run, so its result is worth several tries.
 * @param {Turn} turn
 * @param {string} id
 * @param {object} outcome
 */
async function submit({ chat, signal }, id, outcome) {
  const body = { formData: { _type: "client_function_result", ...outcome } };
  const keepalive = byteSize(body) < KEEPALIVE_BYTES;
  for (let attempt = 0; !signal.aborted; attempt += Number(navigator.onLine)) {
    try {
      await chat.api.json(pathTo("tool-calls", id, "/submit"), { body, keepalive });
      return;
    } catch (caught) {
      const error = /** @type {AgoError} */ (caught);
      // An earlier try may have arrived after all.
      if (error.statusCode === 409) return;
      if (!isTransient(error) || attempt >= SUBMIT_ATTEMPTS) throw error;
      await backOff(navigator.onLine ? attempt : SUBMIT_ATTEMPTS, error);
    }
  }
}

/**
 * Returns only if this document lives on, as under a router. Otherwise the next page continues.
 * @param {Turn} turn
 */
async function depart(turn) {
  const { chat, signal } = turn;
  const state = stateOf(turn);
  const { departure } = state;
  const from = location.href;
  let unloading = false;
  const onUnload = () => (unloading = true);
  const arrived = () => location.href !== from || signal.aborted;
  state.departure = undefined;
  addEventListener("beforeunload", onUnload);
  chat.notify({ type: "depart" });
  try {
    // Safari on iOS sends no `beforeunload`, so a departure that knows it loads a page says so.
    const loadsPage = (await departure?.()) === "loads-page";
    await until(arrived, ROUTER_MS);
    if (unloading || loadsPage) await until(arrived, UNLOAD_MS);
    chat.page.changedAt = performance.now();
  } catch (error) {
    reportError(error);
  } finally {
    removeEventListener("beforeunload", onUnload);
  }
}

/**
 * Opens the stream that follows a pause. It does not wait for `resume.ready`, which AGO may leave out.
 * Returns nothing when it is worth looking at the turn again first.
 * @param {Turn} turn
 */
export async function resume(turn) {
  const { chat, answer, signal } = turn;
  const state = stateOf(turn);
  for (const id of answer.tools.keys()) takeOn(turn, id);
  await Promise.all(state.taken.values());
  await settled(chat.page);
  if (signal.aborted) return;
  try {
    await chat.page.resumeGate?.(answer.ids);
  } catch (error) {
    reportError(error);
  }
  try {
    const body = await (await load("offer")).forContinue(chat.page);
    const response = await chat.api.request(pathTo("messages", turn.message.id, "/continue"), { body, signal });
    turn.gone = false;
    state.refusedContinues = 0;
    answer.setStatus("IN_PROGRESS");
    return response;
  } catch (error) {
    // AGO has not saved the pause yet, or the server or another tab has continued it.
    if (/** @type {AgoError} */ (error).statusCode !== 409 || ++state.refusedContinues >= CONTINUE_ATTEMPTS)
      throw error;
  }
}
