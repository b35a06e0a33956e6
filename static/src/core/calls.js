/**
 * Runs the browser functions that the agent calls, hands in their results, and continues the paused turn.
 *
 * The tab notes how far each call has come, so that the next page neither asks the visitor again nor runs again a
 * function that has returned.
 */

import { isTransient } from "./errors.js";
import { pathTo } from "./http.js";
import { callsOf, isOpen, statusOfOutcome } from "./messages.js";
import { definitionOf, execute, forContinue, loadRoutes } from "./offer.js";
import { byteSize, KEEPALIVE_BYTES } from "./results.js";
import { until } from "./waiting.js";

/** @import { Core } from "./internals.js" */
/** @import { Turn } from "./turn.js" */
/** @import { CallStatus, ChatError, FunctionDefinition, Invocation, Page, ToolCall } from "./types.js" */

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
 * What the tab notes of a call, until its turn has gone on.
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

/** @type {(core: Core) => Record<string, Progress>} */
const progressIn = ({ records, viewer }) => records.calls.all(viewer.last);

/** @type {(core: Core, id: string, progress: Progress | null) => void} */
const note = ({ records, viewer }, id, progress) => records.calls.set(viewer.last, id, progress);

/** The page has loaded, has stopped registering functions, and has opened its gate. @param {Turn} turn */
function pageReady(turn) {
  const { browser, page } = turn.core;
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
  const { core, signal } = turn;
  const { id } = call;
  // A call that comes while the page is being left belongs to the next one.
  await calls.departing;
  await pageReady(turn);
  if (signal.aborted) return;
  const before = progressIn(core)[id];
  // The visitor agreed to one run, so a run that was cut short is neither repeated nor asked about again.
  const outcome = before?.outcome ?? (before?.approved ? INTERRUPTED : await outcomeOf(turn, call));
  if (signal.aborted) return;
  note(core, id, { ...before, outcome, ...(calls.departure?.id === id && { leaves: true }) });
  core.dispatch("decided", { [id]: statusOfOutcome(outcome) });
  core.page.emit("function:result", { invocationId: id, result: undefined, ...outcome });
  await submit(turn, id, outcome);
  if (!signal.aborted) recordSetback(core, id, statusOfOutcome(outcome));
  if (turn.over && !calls.departure) note(core, id, null);
  if (--calls.owed === 0 && calls.departure && !signal.aborted) await (calls.departing = depart(turn, calls.departure));
}

/**
 * Asks the visitor if need be, and runs the function.
 * @param {Turn} turn
 * @param {ToolCall} call
 * @returns {Promise<Outcome>}
 */
async function outcomeOf(turn, { id, toolName, functionName = toolName, arguments: given }) {
  const { core } = turn;
  const { page } = core;
  const invocation = {
    invocationId: id,
    functionName,
    arguments: given ?? {},
    conversationId: turn.answer.conversationId,
  };
  await loadRoutes(page);
  // The page before this one had the function, so this one is likely to register it too.
  if (progressIn(core)[id]?.asked) await until(core.browser, () => definitionOf(page, functionName), REGISTER_MS);
  page.emit("function:invoke", invocation);
  // The definition that is asked about is the one that runs.
  const definition = definitionOf(page, functionName);
  if (definition && needsApproval(page, definition, invocation)) {
    note(core, id, { asked: true });
    if (!(await approval(turn, invocation))) return REJECTED;
    note(core, id, { approved: true });
  }
  if (turn.signal.aborted) return INTERRUPTED;
  core.dispatch("advanced", { id, status: "running" });
  /** @param {() => unknown} go */
  const leave = (go) => void (callsIn(turn).departure = { id, go });
  return execute(page, functionName, definition, invocation.arguments, leave).then(
    (result) => ({ result }),
    (error) => ({ error: error.message || "The function failed." }),
  );
}

/**
 * A policy that throws asks the visitor.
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
function approval({ core, signal }, invocation) {
  const { invocationId: id } = invocation;
  return new Promise((resolve) => {
    if (signal.aborted) return resolve(false);
    core.approvals.set(id, resolve);
    signal.addEventListener("abort", () => resolve(false));
    core.dispatch("advanced", { id, status: "waiting_approval" });
    core.page.emit("function:awaiting-approval", invocation);
  });
}

/**
 * The function has run, so its result is worth several tries.
 * @param {Turn} turn
 * @param {string} id
 * @param {Outcome} outcome
 */
async function submit({ core: { api, browser }, signal }, id, outcome) {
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
  const { core, signal } = turn;
  const { browser } = core;
  const from = browser.location.href;
  const { outcome } = progressIn(core)[id] ?? {};
  let unloading = false;
  const onUnload = () => (unloading = true);
  const arrived = () => browser.location.href !== from || signal.aborted;
  callsIn(turn).departure = undefined;
  // Only a navigation promises another address. A form may well be posted to its own.
  note(core, id, { outcome, from: outcome?.result?.navigatedTo && from });
  browser.addEventListener("beforeunload", onUnload);
  core.notify("depart");
  try {
    // Safari on iOS sends no `beforeunload`, so a departure that knows it loads a page says so.
    const loadsPage = (await go()) === "loads-page";
    await until(browser, arrived, ROUTER_MS);
    if (unloading || loadsPage) await until(browser, arrived, UNLOAD_MS);
    core.page.changedAt = browser.performance.now();
    // This page saw it through, even if it led to a download or to a view with the same address.
    if (!signal.aborted) note(core, id, { outcome });
  } catch (error) {
    reportError(error);
    note(core, id, { outcome, leaves: true });
  } finally {
    browser.removeEventListener("beforeunload", onUnload);
    callsIn(turn).gate = undefined;
  }
}

/**
 * AGO calls any answered call `done`, and its history may not keep the result. So the browser remembers the others.
 * AGO must have the result by now, since no later page hands in a call that is recorded.
 * @param {Core} core @param {string} id @param {CallStatus} status
 */
function recordSetback({ records, viewer }, id, status) {
  if (status === "done") return;
  records.decisions.set(viewer.last, id, status);
  viewer.recall();
}

/** Records how the calls of a pause went, on this page or the one before. @param {Turn} turn */
function recordSetbacks({ core, answer }) {
  for (const [id, { outcome, leaves, from }] of Object.entries(progressIn(core))) {
    // A call that said it would change the page, and did not, has failed after all.
    if (leaves || from === core.browser.location.href) recordSetback(core, id, "failed");
    else if (outcome && callsOf(answer).some((call) => call.id === id)) {
      recordSetback(core, id, statusOfOutcome(outcome));
    }
  }
}

/**
 * Opens the stream that follows a pause. It does not wait for `resume.ready`, which AGO may leave out.
 * Returns nothing when it is worth looking at the turn again first.
 * @param {Turn} turn
 */
export async function resume(turn) {
  const { core, signal } = turn;
  const calls = callsIn(turn);
  for (const { id } of callsOf(turn.answer)) takeOn(turn, id);
  await Promise.all(calls.taken.values());
  // The functions may have changed the page, so its gate is asked afresh.
  calls.gate = undefined;
  await pageReady(turn);
  calls.gate = undefined;
  if (signal.aborted) return;
  recordSetbacks(turn);
  try {
    const body = { ...(await forContinue(core)), guest_conversation_id: core.records.chat().earlier };
    const response = await core.api.request(pathTo("messages", turn.answer.id, "/continue"), { body, signal });
    if (signal.aborted) return;
    for (const id of Object.keys(progressIn(core))) note(core, id, null);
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
