/**
 * Runs the browser functions that the agent calls, hands in their results, and continues the paused turn.
 *
 * The tab notes how far each call has come, so that the next page neither asks the visitor again nor runs again a
 * function that has returned.
 */

import { isTransient } from "../model/errors.js";
import { callsOf, isOpen, statusOfOutcome } from "../model/messages.js";
import { pathTo } from "../net/http.js";
import { definitionOf, execute, forContinue, loadRoutes } from "../page/offer.js";
import { byteSize, KEEPALIVE_BYTES } from "../page/results.js";
import { until } from "../page/waiting.js";
import { remember } from "../storage/recall.js";

/** @import { Needs } from "../parts.js" */
/** @import { CallStatus, ChatError, FunctionDefinition, Invocation, Page, ToolCall } from "../types.js" */
/** @import { Turn } from "./turn.js" */

/** @typedef {{ result?: any, error?: string }} Outcome */

/**
 * A turn's calls on this page.
 * @typedef {object} Calls
 * @property {Map<string, Promise<void>>} taken
 * @property {number} owed How many have yet to hand in their result.
 * @property {number} refusedContinues
 * @property {{ id: string, go: () => unknown }} [departure] Leaves the page, once AGO has every result.
 * @property {Promise<void>} [departing]
 * @property {Promise<void>} [gate] The wait for the page to be ready, which the calls of one pause share.
 */

/**
 * How far a call has come. The tab stores this until the turn has continued.
 * @typedef {object} Progress
 * @property {boolean} [asked] The visitor has been asked to allow it.
 * @property {boolean} [approved] The visitor has allowed it.
 * @property {Outcome} [outcome] What it gave.
 * @property {boolean} [leaves] It has yet to take the visitor to another page.
 * @property {string} [from] The address that it began to navigate from.
 */

const REJECTED = { result: { approved: false, reason: "user_rejected" } };
const INTERRUPTED = { error: "The page was left while this function ran, so it may or may not have taken effect." };
const SUBMIT_ATTEMPTS = 8;
const CONTINUE_ATTEMPTS = 5;
const LOAD_MS = 5000;
const REGISTER_MS = 10_000;
const QUIET_MS = 150;
const ROUTER_MS = 2000;
const UNLOAD_MS = 30_000;

/** @param {Turn} turn @returns {Calls} */
const callsIn = (turn) => (turn.calls ??= { taken: new Map(), owed: 0, refusedContinues: 0 });

/** @type {(parts: Needs<"records" | "store">) => Record<string, Progress>} */
const progressIn = ({ records, store }) => records.calls.all(store.state.lastViewer);

/** @type {(parts: Needs<"records" | "store">, id: string, progress: Progress | null) => void} */
const note = ({ records, store }, id, progress) => records.calls.set(store.state.lastViewer, id, progress);

/**
 * Waits until the page has loaded, has stopped registering functions, and its resume gate has resolved.
 * @param {Turn} turn
 */
function pageReady(turn) {
  const { browser, page } = turn.parts;
  const isQuiet = () =>
    browser.document.readyState === "complete" && browser.performance.now() - page.changedAt > QUIET_MS;
  return (callsIn(turn).gate ??= until(browser, isQuiet, LOAD_MS)
    .then(
      () =>
        turn.signal.aborted ||
        page.resumeGate?.({ conversationId: turn.answer.conversationId, messageId: turn.answer.id }),
    )
    .then(() => {}, reportError));
}

/** Runs a call once, if it is a browser function's and AGO still waits for it. @param {Turn} turn @param {string} id */
export function takeOn(turn, id) {
  const calls = callsIn(turn);
  const call = callsOf(turn.answer).find((call) => call.id === id);
  if (!turn.own || calls.taken.has(id) || call?.type !== "client_function" || !isOpen(call)) return;
  calls.owed++;
  calls.taken.set(
    id,
    run(turn, call).catch((error) => turn.end(error)),
  );
}

/** @param {Turn} turn @param {ToolCall} call */
async function run(turn, call) {
  const calls = callsIn(turn);
  const { parts, signal } = turn;
  const { page, store } = parts;
  const { id } = call;
  // A call that comes while the page is being left belongs to the next one.
  await calls.departing;
  await pageReady(turn);
  if (signal.aborted) return;
  const before = progressIn(parts)[id];
  // The visitor agreed to one run, so a run that was cut short is neither repeated nor asked about again.
  const outcome = before?.outcome ?? (before?.approved ? INTERRUPTED : await outcomeOf(turn, call));
  if (signal.aborted) return;
  note(parts, id, { ...before, outcome, ...(calls.departure?.id === id && { leaves: true }) });
  store.dispatch("decided", { [id]: statusOfOutcome(outcome) });
  page.emit("function:result", { invocationId: id, result: undefined, ...outcome });
  await submit(turn, id, outcome);
  if (!signal.aborted) recordSetback(parts, id, statusOfOutcome(outcome));
  if (turn.over && !calls.departure) note(parts, id, null);
  if (--calls.owed === 0 && calls.departure && !signal.aborted) await (calls.departing = depart(turn, calls.departure));
}

/**
 * Asks the visitor if need be, and runs the function.
 * @param {Turn} turn
 * @param {ToolCall} call
 * @returns {Promise<Outcome>}
 */
async function outcomeOf(turn, { id, toolName, functionName = toolName, arguments: given }) {
  const { parts } = turn;
  const { browser, page, store } = parts;
  const invocation = {
    invocationId: id,
    functionName,
    arguments: given ?? {},
    conversationId: turn.answer.conversationId,
  };
  await loadRoutes(page);
  // The page before this one had the function, so this one is likely to register it too.
  if (progressIn(parts)[id]?.asked) await until(browser, () => definitionOf(page, functionName), REGISTER_MS);
  page.emit("function:invoke", invocation);
  // Take the definition now, so that the function that runs is the one that the visitor approved.
  const definition = definitionOf(page, functionName);
  if (definition && needsApproval(page, definition, invocation)) {
    note(parts, id, { asked: true });
    if (!(await approval(turn, invocation))) return REJECTED;
    note(parts, id, { approved: true });
  }
  if (turn.signal.aborted) return INTERRUPTED;
  store.dispatch("advanced", { id, status: "running" });
  /** @param {() => unknown} go */
  const leave = (go) => void (callsIn(turn).departure = { id, go });
  return execute(page, functionName, definition, invocation.arguments, leave).then(
    (result) => ({ result }),
    (error) => ({ error: error.message || "The function failed." }),
  );
}

/**
 * Whether the visitor must approve a call. If `approvalPolicy` throws, they must.
 * @param {Page} page
 * @param {FunctionDefinition} definition
 * @param {Invocation} invocation
 */
function needsApproval(page, definition, invocation) {
  try {
    return definition.requiresApproval || page.config.approvalPolicy?.(invocation);
  } catch (error) {
    reportError(error);
    return true;
  }
}

/** @param {Turn} turn @param {Invocation} invocation @returns {Promise<boolean>} */
function approval({ parts: { page, store }, signal }, invocation) {
  const { invocationId: id } = invocation;
  return new Promise((resolve) => {
    if (signal.aborted) return resolve(false);
    page.approvals.set(id, resolve);
    signal.addEventListener("abort", () => resolve(false));
    store.dispatch("advanced", { id, status: "waiting_approval" });
    page.emit("function:awaiting-approval", invocation);
  });
}

/**
 * The function has run, so its result is worth several tries.
 * @param {Turn} turn
 * @param {string} id
 * @param {Outcome} outcome
 */
async function submit({ parts: { api, browser }, signal }, id, outcome) {
  const body = { formData: { _type: "client_function_result", ...outcome } };
  const keepalive = byteSize(body) < KEEPALIVE_BYTES;
  for (let attempt = 0; !signal.aborted; attempt += Number(browser.navigator.onLine)) {
    try {
      await api.json(pathTo("tool-calls", id, "/submit"), { body, keepalive });
      return;
    } catch (caught) {
      const error = /** @type {ChatError} */ (caught);
      // An earlier try may have arrived after all.
      if (error.statusCode === 409) return;
      if (!isTransient(error) || attempt >= SUBMIT_ATTEMPTS) throw error;
      await api.backOff(attempt, error);
    }
  }
}

/**
 * Returns only if this document lives on, as under a router. Otherwise the next page continues.
 * @param {Turn} turn @param {{ id: string, go: () => unknown }} departure
 */
async function depart(turn, { id, go }) {
  const { parts, signal } = turn;
  const { browser, page, store } = parts;
  const from = browser.location.href;
  const { outcome } = progressIn(parts)[id] ?? {};
  let unloading = false;
  const onUnload = () => (unloading = true);
  const arrived = () => browser.location.href !== from || signal.aborted;
  callsIn(turn).departure = undefined;
  // Only `navigateToPage` is expected to change the address. A form may be posted to the page that it is on.
  note(parts, id, { outcome, from: outcome?.result?.navigatedTo && from });
  browser.addEventListener("beforeunload", onUnload);
  store.notify("depart");
  try {
    // Safari on iOS sends no `beforeunload`, so `go` returns "loads-page" when it knows that a page will load.
    const loadsPage = (await go()) === "loads-page";
    await until(browser, arrived, ROUTER_MS);
    if (unloading || loadsPage) await until(browser, arrived, UNLOAD_MS);
    page.changedAt = browser.performance.now();
    // This page is still here, so the call is complete, even if it led to a download or kept the same address.
    if (!signal.aborted) note(parts, id, { outcome });
  } catch (error) {
    reportError(error);
    note(parts, id, { outcome, leaves: true });
  } finally {
    browser.removeEventListener("beforeunload", onUnload);
    callsIn(turn).gate = undefined;
  }
}

/**
 * Remembers that a call failed or was declined, since AGO marks any answered call `done` and may not keep its result.
 * Call this only once AGO has the result: a later page does not submit a call that is recorded here.
 * @param {Needs<"records" | "store">} parts @param {string} id @param {CallStatus} status
 */
function recordSetback(parts, id, status) {
  if (status !== "done") remember(parts, "decisions", id, status);
}

/** Records how the calls of a pause went, on this page or the one before. @param {Turn} turn */
function recordSetbacks({ parts, answer }) {
  for (const [id, { outcome, leaves, from }] of Object.entries(progressIn(parts))) {
    // A call that said it would change the page, and did not, has failed after all.
    if (leaves || from === parts.browser.location.href) recordSetback(parts, id, "failed");
    else if (outcome && callsOf(answer).some((call) => call.id === id)) {
      recordSetback(parts, id, statusOfOutcome(outcome));
    }
  }
}

/**
 * Opens the stream that follows a pause. It does not wait for `resume.ready`, which AGO may leave out.
 * Returns nothing when it is worth looking at the turn again first.
 * @param {Turn} turn
 */
export async function resume(turn) {
  const { parts, signal } = turn;
  const calls = callsIn(turn);
  for (const { id } of callsOf(turn.answer)) takeOn(turn, id);
  await Promise.all(calls.taken.values());
  // The functions may have changed the page, so call its resume gate again.
  calls.gate = undefined;
  await pageReady(turn);
  calls.gate = undefined;
  if (signal.aborted) return;
  recordSetbacks(turn);
  try {
    const body = { ...(await forContinue(parts.page)), guest_conversation_id: parts.records.chat().earlier };
    const response = await parts.api.request(pathTo("messages", turn.answer.id, "/continue"), { body, signal });
    if (signal.aborted) return;
    for (const id of Object.keys(progressIn(parts))) note(parts, id, null);
    calls.refusedContinues = 0;
    turn.saved = undefined;
    turn.source = "stream";
    turn.apply({ status: "IN_PROGRESS" });
    return response;
  } catch (error) {
    // AGO has not saved the pause yet, or the server or another tab has continued it.
    const isEarly = /** @type {ChatError} */ (error).statusCode === 409;
    if (!isEarly || ++calls.refusedContinues >= CONTINUE_ATTEMPTS) throw error;
  }
}
