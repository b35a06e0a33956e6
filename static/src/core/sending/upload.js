/** Sends a message with files. Only `XMLHttpRequest` reports how much has gone up. */

import { AgoError } from "../model/errors.js";
import { checkReadable } from "./readable.js";

/** @import { Browser, Needs } from "../parts.js" */
/** @import { RequestOptions } from "../types.js" */

/**
 * @param {Needs<"browser" | "store">} parts @param {string} key The answer's. @param {Record<string, unknown>} fields @param {File[]} files
 * @returns {Promise<RequestOptions>}
 */
export async function withFiles({ browser, store }, key, fields, files) {
  if (files.reduce((sum, file) => sum + file.size, 0) > (store.state.session?.upload_bytes ?? Infinity)) {
    throw new AgoError("These files are too large.", "too_large");
  }
  await checkReadable(files);
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value != null) body.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  for (const file of files) body.append("files", file);
  /** @param {number} uploaded */
  const report = (uploaded) => store.dispatch("uploaded", { key, uploaded });
  return { body, send: (url, init) => upload(browser, url, init, report) };
}

/**
 * Stands in for `fetch`: it resolves with the headers, and the body streams.
 * @param {Browser} browser @param {URL} url @param {RequestInit} init @param {(fraction: number) => void} report
 * @returns {Promise<Response>}
 */
function upload(browser, url, { headers, body, signal }, report) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new browser.XMLHttpRequest();
    const encoder = new TextEncoder();
    let passed = 0;
    const stream = new ReadableStream({
      start(controller) {
        const pass = () => {
          const text = request.responseText;
          if (text.length > passed) controller.enqueue(encoder.encode(text.slice(passed)));
          passed = text.length;
        };
        request.onprogress = pass;
        request.onload = () => {
          pass();
          controller.close();
        };
        request.onerror = request.onabort = () => {
          const error = new TypeError("The upload's connection ended.");
          controller.error(error);
          reject(error);
        };
      },
      cancel: () => request.abort(),
    });
    request.onreadystatechange = () => {
      if (request.readyState !== request.HEADERS_RECEIVED) return;
      const { status } = request;
      const retryAfter = /^retry-after: (.*)$/im.exec(request.getAllResponseHeaders())?.[1] ?? "";
      resolve(new Response(status === 204 ? null : stream, { status, headers: { "retry-after": retryAfter } }));
    };
    request.upload.onprogress = ({ loaded, total }) => report(total ? loaded / total : 0);
    signal?.addEventListener("abort", () => request.abort());
    request.open("POST", url);
    request.withCredentials = true;
    for (const [name, value] of new Headers(headers)) request.setRequestHeader(name, value);
    request.send(/** @type {FormData} */ (body));
  });
}
