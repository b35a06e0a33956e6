/** A browser with tabs, storage and a clock that moves only when a test moves it. Each page runs the real core. */

import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";

import { AgoClient } from "../../static/src/api/client.js";
import { createChat } from "../../static/src/core/chat.js";
import { textOf } from "../../static/src/core/model/messages.js";
import { Mount } from "./mount.js";

// Loaded now, so that no test waits for the disk.
import "../../static/src/core/answer/calls.js";
import "../../static/src/core/answer/decisions.js";
import "../../static/src/core/answer/recovery.js";
import "../../static/src/core/sending/ask-again.js";
import "../../static/src/core/session/guest-chat.js";
import "../../static/src/core/session/pick.js";
import "../../static/src/core/session/restore.js";
import "../../static/src/core/sending/settle.js";
import "../../static/src/core/sending/upload.js";
import "../../static/src/core/waiting.js";
import "../../static/src/features/takeover/index.js";

setMaxListeners(0);
globalThis.reportError = (error) => {
  setImmediate().then(() => Promise.reject(error));
};
globalThis.location = new URL("https://shop.test/");
globalThis.document = { title: "A page" };

function storageArea(items, onChange = () => {}) {
  const change = (key, value) => {
    if (items[key] === value) return;
    if (value === undefined) delete items[key];
    else items[key] = value;
    onChange(key);
  };
  return { getItem: (key) => items[key] ?? null, setItem: change, removeItem: (key) => change(key) };
}

class Tab {
  session = {};
  href = "https://shop.test/";
  options = {};
  /** The way to fail each request that this tab has made. */
  requests = new Set();

  /** `script` stands for the page's own code, and is given `ago` on each load. */
  constructor(world, script) {
    Object.assign(this, { world, script });
  }

  get transcript() {
    return this.chat.messages.map(textOf);
  }

  get calls() {
    return this.chat.messages.flatMap(({ parts }) => parts.flatMap((part) => part.call ?? []));
  }

  fire(name, fields) {
    this.window.dispatchEvent(Object.assign(new Event(name), fields));
  }

  setHidden(hidden) {
    this.window.document.hidden = hidden;
    this.window.document.dispatchEvent(new Event("visibilitychange"));
  }

  /** Types into the box and presses Enter. */
  async say(text) {
    this.chat.setDraft(text);
    this.chat.send(text);
    await this.world.finish();
  }

  /** A browser may fail a page's requests before it tells the page that it is being left. */
  async failRequests() {
    for (const reject of this.requests) reject(new TypeError("Failed to fetch"));
    this.requests.clear();
    await setImmediate();
  }

  load() {
    const { world } = this;
    if (this.window) this.fire("pagehide");
    const window = new EventTarget();
    const isAlive = () => this.window === window;
    const others = () => world.tabs.filter((tab) => tab !== this);
    const setTimeout = (run, delay = 0) => world.after(delay, () => isAlive() && run());
    const whileAlive = (area) => ({
      getItem: area.getItem,
      setItem: (key, value) => isAlive() && area.setItem(key, value),
      removeItem: (key) => isAlive() && area.removeItem(key),
    });
    const tab = this;
    this.window = Object.assign(window, {
      [Symbol.for("ago.options")]: this.options,
      document: Object.assign(new EventTarget(), { readyState: "complete", hidden: false }),
      navigator: { onLine: true },
      location: { href: this.href },
      performance: { now: () => world.now, getEntriesByType: () => [] },
      sessionStorage: whileAlive(storageArea(this.session)),
      localStorage: whileAlive(
        storageArea(world.local, (key) =>
          others().forEach((tab) => world.after(0, () => tab.fire("storage", { key }))),
        ),
      ),
      setTimeout,
      clearTimeout: (id) => world.timers.delete(id),
      // Only the watch for a silent stream uses these, and no stream here goes silent.
      setInterval: () => 0,
      clearInterval() {},
      BroadcastChannel: class {
        constructor() {
          tab.channel ??= this;
        }
        postMessage = () => others().forEach((other) => world.after(0, () => other.channel?.onmessage()));
        close = () => tab.channel === this && (tab.channel = undefined);
      },
      // A request that has left arrives, whether or not its page lives to hear the reply.
      fetch: (url, init) =>
        new Promise((resolve, reject) => {
          if (!isAlive()) return;
          if (init.signal?.aborted) return reject(new Error("Aborted"));
          init.signal?.addEventListener("abort", () => isAlive() && reject(new Error("Aborted")));
          this.requests.add(reject);
          world.after(world.latency, async () => {
            if (world.fails(url.pathname)) return isAlive() && reject(new TypeError("Failed to fetch"));
            const isLost = world.losesReply(url.pathname);
            const response = await world.mount.handle(url, init);
            if (isLost || !isAlive()) response.body.cancel();
            setTimeout(() => (isLost ? reject(new TypeError("Failed to fetch")) : resolve(response)), world.latency);
          });
        }),
    });
    this.chat = createChat(this.window, new URL("https://shop.test/ago/"));
    this.ago = new AgoClient(this.chat);
    this.script?.(this.ago, this);
    return this;
  }

  /** Loads the page and opens the chat. */
  async visit() {
    this.load().chat.start();
    await this.world.pass(3000);
    return this;
  }
}

export class World {
  mount = new Mount();
  local = {};
  tabs = [];
  now = 0;
  timers = new Map();
  latency = 10;
  /** Whether a request to this path is lost on its way to the mount. */
  fails = () => false;
  /** Whether a request to this path arrives, and its reply is lost. */
  losesReply = () => false;
  #timerCount = 0;

  tab(script) {
    const tab = new Tab(this, script);
    this.tabs.push(tab);
    return tab;
  }

  after(delay, run) {
    this.timers.set(++this.#timerCount, { at: this.now + delay, run });
    return this.#timerCount;
  }

  /** Moves the clock, running each timer in its turn. */
  async pass(milliseconds) {
    const end = this.now + milliseconds;
    for (;;) {
      await setImmediate();
      const [id, timer] = [...this.timers].reduce(
        (first, next) => (next[1].at < first[1].at ? next : first),
        [0, { at: Infinity }],
      );
      if (timer.at > end) break;
      this.timers.delete(id);
      this.now = timer.at;
      timer.run();
    }
    this.now = end;
  }

  /** Lets the agent take some steps of each running answer. */
  async write(steps = 1) {
    await this.pass(100);
    for (let step = 0; step < steps; step++) for (const answer of this.mount.answers) if (answer.writing) answer.step();
    await this.pass(100);
  }

  /** Lets the agent write all that it can. */
  async finish() {
    do {
      await this.write(20);
      await this.pass(700);
    } while (this.mount.answers.some(({ writing }) => writing));
  }
}

/** A world with one tab, whose chat is ready. */
export async function begin(script) {
  const world = new World();
  const tab = await world.tab(script).visit();
  return { world, mount: world.mount, tab };
}

export const define = (ago, name, handler, more) =>
  ago.register({ name, description: name, parameters: { type: "object", properties: {} }, handler, ...more });
