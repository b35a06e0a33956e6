/** Decides when a nudge appears, and carries out the visitor's answer to it. It draws nothing. */

import { contextSnapshot, definitionOf, execute, loadRoutes, schemas } from "../../core/page/offer.js";
import { pageStateOf } from "../activity/state-changes.js";
import { followViewer } from "../activity/viewers.js";
import { defaultKickoff } from "./kickoff.js";
import { Pacing } from "./pacing.js";
import { nudgeHistory } from "./record.js";
import { Reports } from "./reports.js";
import { Signals } from "./signals.js";
import { findProblem, matches, matchesRoute } from "./triggers.js";

/** @import { Chat } from "../../core/types.js" */
/** @import { Action, Nudge, ProactiveOptions, Trigger } from "./types.js" */

const TICK_MS = 1000;
const ASK_TENANT_AGAIN_MS = 60_000;
const CONTEXT_KEY = "friction_signals";
const OFFER_KEY = "nudge:accepted";

export class Engine {
  /** The one nudge that waits for the visitor. @type {Nudge | null} */
  active = null;
  /** Set by a page whose own chat is on show. */
  engaged = false;
  #chat;
  #options;
  #pacing;
  #reports;
  #running = new AbortController();
  #preparing = false;
  #switchedOffUntil = 0;
  /** @type {Set<string>} */
  #shown = new Set();
  /** @type {Set<string>} */
  #answered = new Set();
  /** @type {Set<string>} */
  #warnings = new Set();

  /**
   * @param {Chat} chat
   * @param {ProactiveOptions} options
   */
  constructor(chat, options) {
    const { signal } = this.#running;
    this.#chat = chat;
    this.#options = options;
    this.#pacing = new Pacing(nudgeHistory(options), options.frequencyCap);
    this.#reports = new Reports(chat, signal);
    this.signals = new Signals(() => this.#pageState(), options.signals, signal);
    chat.page.context.set(CONTEXT_KEY, () => ({
      name: "Friction signals",
      description: "Signs that the visitor may be stuck on this page: times, paths and counts only.",
      data: this.signals.snapshot(),
    }));

    const timer = setInterval(() => this.#tick(), options.tickMs ?? TICK_MS);
    const unsubscribe = followViewer(chat, (viewer, before) => {
      this.signals.belongTo(viewer);
      if (!before) return;
      this.#reports.discard();
      this.withdraw();
    });
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      unsubscribe();
      chat.page.context.delete(CONTEXT_KEY);
      this.withdraw();
    });
  }

  destroy() {
    this.#running.abort();
  }

  snapshot() {
    return { ...this.signals.snapshot(), pageState: this.#pageState() };
  }

  /** @param {Nudge} nudge */
  shown(nudge) {
    if (this.#shown.has(nudge.id)) return;
    this.#shown.add(nudge.id);
    this.#pacing.stamp("lastFiredAt", nudge.triggerId);
    this.#pacing.countShown();
    this.#announce("shown", nudge);
  }

  /** @param {Nudge} nudge */
  dismiss(nudge) {
    if (this.#answer("dismissed", nudge)) this.#pacing.stamp("dismissedAt", nudge.triggerId);
  }

  /** @param {Nudge} nudge */
  async accept(nudge) {
    if (!this.#answer("accepted", nudge)) return;
    const asksAgent = nudge.source === "agent" || nudge.goal || nudge.kickoff;
    if (asksAgent || !nudge.action) openPanel();
    // The message goes first, because the action may leave the page.
    if (asksAgent) await this.#askForHelp(nudge);
    if (nudge.action) await this.#run(nudge.action);
  }

  /** @param {Nudge} nudge */
  markConverted(nudge) {
    this.#announce("converted", nudge);
  }

  /** Take back the waiting nudge, unanswered. */
  withdraw() {
    const nudge = this.active;
    this.active = null;
    if (nudge) this.#chat.page.emit("nudge:withdrawn", { nudge });
  }

  #pageState() {
    const state = pageStateOf(contextSnapshot(this.#chat.page)?.entries ?? {});
    return Object.keys(state).length ? state : null;
  }

  get #visitorIsFree() {
    const { open, busy, question, unread, page } = this.#chat;
    const isChatting = open || page.options.placement === "inline" || busy || question || unread || this.engaged;
    return !(isChatting || document.hidden || this.#running.signal.aborted);
  }

  /** Whether the visitor has left the pages that the waiting nudge is for. */
  #isOutOfPlace() {
    const route = this.#triggers().find(({ id }) => id === this.active?.triggerId)?.when.route;
    return !matchesRoute(route ?? "*", location.pathname);
  }

  async #tick() {
    if (this.active && this.#isOutOfPlace()) this.withdraw();
    if (this.active || this.#preparing || Date.now() < this.#switchedOffUntil || !this.#visitorIsFree) return;
    const signals = this.snapshot();
    const trigger = this.#triggers().find((each) => matches(each.when, signals) && this.#pacing.allows(each));
    if (!trigger) return;

    this.#preparing = true;
    // Nobody asked for a nudge, so a failure only means that there is none.
    const nudge = await this.#prepare(trigger).catch(() => null);
    this.#preparing = false;
    const stillWanted = this.#visitorIsFree && location.pathname === signals.route;
    if (!nudge || !stillWanted || nudgeHistory(this.#options).read().optOut) return;
    this.active = nudge;
    this.#chat.page.emit("nudge:ready", nudge);
  }

  #triggers() {
    return this.#options.triggers.filter((trigger) => {
      const problem = findProblem(trigger);
      if (problem) this.#warnOnce(`AGO: the nudge ${JSON.stringify(trigger?.id)} is ignored, because ${problem}.`);
      return !problem;
    });
  }

  /** @param {string} warning */
  #warnOnce(warning) {
    if (!this.#warnings.has(warning)) console.warn(warning);
    this.#warnings.add(warning);
  }

  /** The tenant is asked only once a trigger matches, so most page views cost it nothing. */
  async #isSwitchedOn() {
    this.#switchedOffUntil = Date.now() + ASK_TENANT_AGAIN_MS;
    await this.#chat.start();
    const on = this.#options.enabledOverride ?? (await this.#chat.config()).proactive?.enabled === true;
    if (on) this.#switchedOffUntil = 0;
    return on;
  }

  /**
   * @param {Trigger} trigger
   * @returns {Promise<Nudge | null>}
   */
  async #prepare(trigger) {
    if (!(await this.#isSwitchedOn()) || !this.#visitorIsFree) return null;
    const { id: triggerId, intervene, goal, kickoff } = trigger;
    this.#pacing.noteTry(triggerId);
    const nudge = { id: randomUuid(), triggerId, goal, kickoff, createdAt: new Date() };
    if (intervene !== "agent") {
      return { ...nudge, source: "static", message: intervene.message, action: intervene.action };
    }

    const { page } = this.#chat;
    await loadRoutes(page);
    const body = {
      client_nudge_id: nudge.id,
      trigger_id: triggerId,
      goal: goal ?? "",
      agent: page.agent || undefined,
      signals: this.snapshot(),
      client_context: contextSnapshot(page) ?? { entries: {} },
      client_functions: schemas(page),
    };
    const { signal } = this.#chat;
    const reply = await this.#chat.json("api/sdk/v1/proactive/evaluate", { body, signal }).catch(() => null);
    if (!reply?.intervene || !reply.message?.trim()) {
      this.#pacing.stamp("lastFiredAt", triggerId);
      return null;
    }
    const action = this.#agentsAction(reply.action);
    return { ...nudge, source: "agent", message: reply.message, action, serverNudgeId: reply.nudge_id };
  }

  /**
   * The agent chooses the button's words as well as what it runs, so a click on it is no approval.
   * @param {{ label?: string, function_name: string, arguments?: object } | null} [offered]
   * @returns {Action | undefined}
   */
  #agentsAction(offered) {
    if (!offered?.label) return undefined;
    const { page, conversationId } = this.#chat;
    const call = { functionName: offered.function_name, arguments: offered.arguments ?? {} };
    const definition = definitionOf(page, call.functionName);
    if (!definition || definition.requiresApproval) return undefined;
    if (page.config.approvalPolicy?.({ ...call, invocationId: "", conversationId })) return undefined;
    return { label: offered.label, ...call };
  }

  /**
   * Record the visitor's answer. It returns false if they have answered already.
   * @param {"accepted" | "dismissed"} type
   * @param {Nudge} nudge
   */
  #answer(type, nudge) {
    if (this.#answered.has(nudge.id)) return false;
    this.#answered.add(nudge.id);
    // A page that draws its own nudges need not say that it has.
    if (!this.#shown.has(nudge.id)) this.#pacing.stamp("lastFiredAt", nudge.triggerId);
    if (this.active?.id === nudge.id) this.active = null;
    this.#announce(type, nudge);
    return true;
  }

  /**
   * @param {"shown" | "accepted" | "dismissed" | "converted"} type
   * @param {Nudge} nudge
   */
  #announce(type, nudge) {
    this.#reports.add(type, nudge);
    this.#chat.page.emit(`nudge:${type}`, { nudge });
  }

  /**
   * AGO does not let a conversation begin with a hidden message, so a new one begins with the trigger's `kickoff`, and
   * has the offer as context.
   * @param {Nudge} nudge
   */
  async #askForHelp({ message, goal, kickoff }) {
    const chat = this.#chat;
    await chat.start();
    const prompt = [
      `The visitor was offered help with the words "${message}", and said yes.`,
      goal && `The goal is: ${goal}.`,
      `The context entry ${CONTEXT_KEY} shows where they struggled. Say in a line how you can help, and begin.`,
    ];
    const description = prompt.filter(Boolean).join(" ");
    if (chat.conversationId) return void (await chat.send(description, [], { hidden: true }));
    chat.page.context.set(OFFER_KEY, () => ({ name: "Accepted offer", description, data: { message, goal } }));
    await chat.send(kickoff || defaultKickoff(chat.page.options));
    chat.page.context.delete(OFFER_KEY);
  }

  /** @param {Action} action */
  async #run({ functionName = "setPageState", setPageState, arguments: values = setPageState ?? {} }) {
    const { page } = this.#chat;
    try {
      await loadRoutes(page);
      await execute(page, functionName, definitionOf(page, functionName), values, (go) => go());
    } catch (error) {
      console.warn("AGO: a nudge's action failed.", error);
      openPanel();
    }
  }
}

/** On a page without the widget, nobody listens. */
const openPanel = () => document.dispatchEvent(new Event("ago:open"));

/** `crypto.randomUUID` is missing on plain HTTP. Every blob's address ends in a UUID. */
function randomUuid() {
  const address = URL.createObjectURL(new Blob());
  URL.revokeObjectURL(address);
  return address.slice(-36);
}
