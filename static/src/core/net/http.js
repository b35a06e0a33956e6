/** Requests to the mount, on behalf of the viewer that the chat is showing. */

import { AgoError, errorFrom, isAboutViewer, networkError, viewerChanged } from "../model/errors.js";

/** @import { Needs } from "../parts.js" */
/** @import { ChatError, RequestOptions } from "../types.js" */

export const API = "api/sdk/v1";
const CSRF_STATUSES = [400, 403];
const CSRF_HINT =
  "ago: the site refused this request. The likely cause is CSRF middleware: see docs/guide/troubleshooting.md.";

/** @param {string} kind @param {string} id @param {string} [action] */
export const pathTo = (kind, id, action = "") => `${API}/${kind}/${encodeURIComponent(id)}${action}`;

/**
 * @param {Needs<"browser" | "page" | "records" | "store">} parts
 * @param {URL} mount
 * @param {(error: ChatError) => void} onViewerRefused Called when the server refuses a request because of who sent it.
 */
export function createApi({ browser, page, records, store }, mount, onViewerRefused) {
  const currentViewer = () => store.state.session?.viewer;

  /** @param {string} guestId @param {Record<string, string>} [own] */
  async function headersFor(guestId, own) {
    try {
      const headers = new Headers(await page.config.getHeaders?.());
      headers.set("x-user-anon-id", guestId);
      for (const [name, value] of Object.entries(own ?? {})) headers.set(name, value);
      const { language = "" } = page.options;
      if (/^[\w-]+$/.test(language)) headers.set("accept-language", language);
      return headers;
    } catch (cause) {
      // The cause may quote a token, so it stays out of the message.
      throw Object.assign(new AgoError("The page could not say who you are.", "headers_error"), { cause });
    }
  }

  /** @param {Response} response */
  async function refusalOf(response) {
    // The mount never redirects, so this is the site's own middleware, sending us to its sign-in page.
    if (response.type === "opaqueredirect") return new AgoError("Please sign in to chat.", "sign_in_required", 401);
    return errorFrom(await response.json().catch(() => null), response);
  }

  /**
   * Resolves with a successful response, and rejects with the error of any other.
   * @param {string} path @param {RequestOptions} [options]
   */
  async function request(
    path,
    {
      body,
      send = browser.fetch,
      method = body ? "POST" : "GET",
      conversationId = store.state.conversationId,
      ...init
    } = {},
  ) {
    const asksWho = path === "session";
    const viewer = asksWho ? undefined : currentViewer();
    if (!viewer && !asksWho) throw viewerChanged();
    // Send the viewer's earlier guest id only when the request names the viewer, so that nobody else can use it.
    const headers = await headersFor((viewer && records.chat().guestId) || records.guestId(), init.headers);
    // The server refuses a request that names anyone but its sender, so an old tab cannot act for a new user.
    if (viewer) headers.set("x-ago-viewer", viewer);
    const isJson = body && !(body instanceof FormData);
    if (isJson) headers.set("content-type", "application/json");
    const url = new URL(path, mount);
    // A site's service worker may ignore `no-store`, but it has never seen this address.
    if (method === "GET") url.searchParams.set("_", Math.random().toString(36).slice(2));
    // This tells the mount in which conversation to check that the message or call is this viewer's.
    if (conversationId && /\/(messages|tool-calls)\//.test(path))
      url.searchParams.set("in_conversation", conversationId);

    const response = await send(url, {
      ...init,
      method,
      headers,
      body: isJson ? JSON.stringify(body) : body,
      credentials: "include",
      redirect: "manual",
    }).catch(() => Promise.reject(networkError()));
    if (response.ok) return response;

    const error = await refusalOf(response);
    const isNotTheMounts = error.code === "http_error" && CSRF_STATUSES.includes(response.status);
    if (isNotTheMounts && method !== "GET") console.error(CSRF_HINT);
    if (error.code === "sign_in_required") records.shareSignOut();
    if (viewer && viewer === currentViewer() && isAboutViewer(error)) onViewerRefused(error);
    throw error;
  }

  return {
    request,

    /** @param {string} path @param {RequestOptions} [options] @returns {Promise<any>} */
    async json(path, options) {
      const viewer = currentViewer();
      const response = await request(path, options);
      const text = await response.text().catch(() => Promise.reject(networkError()));
      if (path !== "session" && viewer !== currentViewer()) throw viewerChanged();
      try {
        return JSON.parse(text || "{}");
      } catch {
        throw errorFrom(null, response);
      }
    },

    /**
     * Waits longer with each attempt, or as long as the server asked. The network's return cuts it short.
     * @param {number} attempt @param {ChatError} [error] @param {number} [longest] In seconds.
     * @returns {Promise<void>}
     */
    backOff(attempt, error, longest = 4) {
      const seconds = browser.navigator.onLine ? Math.min(2 ** attempt / 4, longest) : longest;
      return new Promise((resolve) => {
        const wake = () => {
          browser.removeEventListener("online", wake);
          resolve();
        };
        browser.addEventListener("online", wake);
        browser.setTimeout(wake, (error?.retryAfter ?? seconds) * 1000);
      });
    },
  };
}
