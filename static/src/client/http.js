/** Requests to the mount that served this file, their errors, and their event streams. */

import { MOUNT } from "../chunks.js";
import { CHAT, guestId, write } from "./storage.js";

export const API = "api/sdk/v1";

export class AgoError extends Error {
  name = "AgoError";

  /** @param {string} message @param {string} code @param {number} [statusCode] @param {number} [retryAfter] */
  constructor(message, code, statusCode, retryAfter) {
    super(message);
    this.code = code;
    this.statusCode = statusCode;
    this.retryAfter = retryAfter;
  }
}

export const networkError = () => new AgoError("The chat cannot be reached.", "network_error");
export const viewerChanged = () => new AgoError("Someone signed in or out since this chat began.", "viewer_changed");

/**
 * Whether the same request may work later.
 * @param {AgoError} error
 */
export const isTransient = (error) =>
  error.code === "network_error" || [429, 502, 503, 504].includes(error.statusCode ?? 0);

/** @param {any} body @param {Response} [response] */
export const errorFrom = (body, response) =>
  new AgoError(
    body?.error?.message || "The request failed.",
    body?.error?.code || (response ? "http_error" : "answer_failed"),
    response?.status,
    Number(response?.headers.get("retry-after")) || undefined,
  );

/** @param {string} kind @param {string} id @param {string} [action] */
export const pathTo = (kind, id, action = "") => `${API}/${kind}/${encodeURIComponent(id)}${action}`;

/**
 * @typedef {object} Request
 * @property {string} [method]
 * @property {object} [body] Sent as JSON, unless it is a `FormData`.
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {boolean} [keepalive]
 * @property {(url: URL, init: RequestInit) => Promise<Response>} [send]
 */

export class Api {
  /** The server refuses a request that names anyone but its sender, so an old tab cannot act for a new user. */
  viewer = "";
  /** @type {(() => HeadersInit | undefined | Promise<HeadersInit | undefined>) | undefined} */
  getHeaders;

  /** @param {(error: AgoError) => void} onViewerLost */
  constructor(onViewerLost) {
    this.onViewerLost = onViewerLost;
  }

  /** @param {string} path @param {Request} [request] */
  async request(path, { body, send = fetch, ...init } = {}) {
    const viewer = path === "session" ? "" : this.viewer;
    if (!viewer && path !== "session") throw viewerChanged();
    const headers = await this.#headers({ ...init.headers, "x-user-anon-id": guestId() });
    if (viewer) headers.set("x-ago-viewer", viewer);
    const isJson = body && !(body instanceof FormData);
    if (isJson) headers.set("content-type", "application/json");
    const response = await send(new URL(path, MOUNT), {
      method: body ? "POST" : "GET",
      ...init,
      headers,
      body: isJson ? JSON.stringify(body) : body,
      credentials: "include",
      redirect: "manual",
    }).catch(() => Promise.reject(networkError()));
    if (viewer && viewer !== this.viewer) throw viewerChanged();
    if (response.ok) return response;

    // The mount never redirects, so this is the site's own middleware, sending us to its sign-in page.
    const error =
      response.type === "opaqueredirect"
        ? new AgoError("Please sign in to chat.", "sign_in_required", 401)
        : errorFrom(await response.json().catch(() => null), response);
    // Other tabs hear of this, and check their viewer.
    if (error.code === "sign_in_required") write("localStorage", CHAT, {});
    if (viewer && ["viewer_changed", "sign_in_required"].includes(error.code)) this.onViewerLost(error);
    throw error;
  }

  /** @param {string} path @param {Request} [request] @returns {Promise<any>} */
  async json(path, request) {
    const response = await this.request(path, request);
    const text = await response.text().catch(() => Promise.reject(networkError()));
    try {
      return JSON.parse(text || "{}");
    } catch {
      throw errorFrom(null, response);
    }
  }

  /** @param {Record<string, string>} ours */
  async #headers(ours) {
    try {
      return new Headers({ ...Object.fromEntries(new Headers(await this.getHeaders?.())), ...ours });
    } catch (cause) {
      // The cause may quote a token, so it stays out of the message.
      throw Object.assign(new AgoError("The page could not say who you are.", "headers_error"), { cause });
    }
  }
}

/**
 * Reads the mount's event stream, which ends lines with LF and has one `data` line a frame.
 * A connection that died in a tunnel or a sleeping laptop reports nothing, so silence counts as a break.
 * @param {Response} response
 * @param {(frame: any, id: string) => void} onFrame
 * @param {() => number} [silenceLimit] In milliseconds. The server's heartbeat comes every 15 seconds.
 */
export async function readFrames(response, onFrame, silenceLimit = () => 40_000) {
  if (!response.body) return;
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let heardAt = Date.now();
  let broken = false;
  const cancel = () => reader.cancel().catch(() => {});
  const giveUp = () => {
    broken = true;
    cancel();
  };
  const watch = setInterval(() => Date.now() - heardAt > silenceLimit() && giveUp(), 1000);
  addEventListener("offline", giveUp);
  try {
    for (let partial = "", id = "", replayable = false; ;) {
      const askedAt = performance.now();
      const { done, value } = await reader.read().catch(() => Promise.reject(networkError()));
      const caughtUp = performance.now() - askedAt > 0.3;
      // Some proxies turn a break into a clean end, which shows if it falls inside a frame.
      if (broken || (done && (partial || id))) throw networkError();
      if (done) return;
      heardAt = Date.now();
      const lines = decoder.decode(value, { stream: true }).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("id: ")) id = line.slice(4);
        else if (line.startsWith("data: ")) onFrame(JSON.parse(line.slice(6)), id);
        else if (!line) id = "";
        if (id) replayable = true;
      }
      // A wake per token is costly, so let them gather. But a break drops unread bytes, and hidden tabs wake late.
      if (caughtUp && replayable && !document.hidden) await new Promise((resolve) => setTimeout(resolve, 50));
    }
  } finally {
    clearInterval(watch);
    removeEventListener("offline", giveUp);
    cancel();
  }
}

/**
 * Waits longer with each attempt, or as long as the server asked. The network's return cuts it short.
 * @param {number} attempt @param {AgoError} [error]
 */
export function backOff(attempt, error) {
  return new Promise((resolve) => {
    const wake = () => {
      removeEventListener("online", wake);
      resolve(undefined);
    };
    addEventListener("online", wake);
    setTimeout(wake, (error?.retryAfter ?? Math.min(2 ** attempt / 4, 4)) * 1000);
  });
}

const PARTS = {
  calls: () => import("./calls.js"),
  decisions: () => import("./decisions.js"),
  history: () => import("./history.js"),
  live: () => import("./live.js"),
  navigation: () => import("./navigation.js"),
  offer: () => import("./offer.js"),
  recovery: () => import("./recovery.js"),
  upload: () => import("./upload.js"),
};

/**
 * Imports a rarer part.
 * @template {keyof import("./types.js").LazyModules} Name
 * @param {Name} name
 * @returns {Promise<import("./types.js").LazyModules[Name]>}
 */
export const load = (name) =>
  /** @type {Promise<any>} */ (PARTS[name]()).catch(() => {
    throw networkError();
  });
