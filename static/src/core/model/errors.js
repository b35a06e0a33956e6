/** The chat's errors. Tell them apart by `code`, never by class: a chunk may have its own copy of the class. */

/** @import { ChatError } from "../types.js" */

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
export const answerFailed = () => new AgoError("The assistant could not finish its answer.", "answer_failed");
export const emptyReply = () => new AgoError("The assistant sent no answer.", "empty_reply");

/**
 * The error in a refusal's body, or in an error frame.
 * @param {any} body
 * @param {Response} [response]
 */
export const errorFrom = (body, response) =>
  Object.assign(
    new AgoError(
      body?.error?.message || "The request failed.",
      body?.error?.code || (response ? "http_error" : "answer_failed"),
      response?.status,
      Number(response?.headers.get("retry-after")) || undefined,
    ),
    { fields: body?.error?.fields },
  );

/** Whether the same request may work later. @param {ChatError} error */
export const isTransient = (error) =>
  error.code === "network_error" || [408, 429, 502, 503, 504].includes(error.statusCode ?? 0);

/** Whether a request that failed may have been acted on all the same. @param {ChatError} error */
export const mayHaveArrived = ({ code, statusCode = 0 }) =>
  ["network_error", "already_sent", "maybe_sent"].includes(code) || statusCode >= 500;

/** Whether the server refused because of who asked. @param {ChatError} error */
export const isAboutViewer = (error) => ["viewer_changed", "sign_in_required"].includes(error.code);

/**
 * Runs someone else's callback, whose failure must not break the chat.
 * @template T
 * @param {() => T} callback
 */
export function guarded(callback) {
  try {
    return callback();
  } catch (error) {
    reportError(error);
  }
}
