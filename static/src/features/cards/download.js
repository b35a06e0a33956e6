/** Saves a reply that is a file. */

import { networkError } from "../../core/model/errors.js";

/** How long the browser gets to begin saving. */
const KEEP_MS = 60_000;

/** @param {string} disposition */
function fileNameIn(disposition) {
  const [, encoded] = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition) ?? [];
  const [, quoted, bare = ""] = /filename=(?:"((?:\\.|[^"\\])*)"|([^;\s]+))/i.exec(disposition) ?? [];
  try {
    if (encoded) return decodeURIComponent(encoded);
  } catch {
    // The plain name will do.
  }
  return quoted?.replace(/\\(.)/g, "$1") ?? bare;
}

/** Returns the file's name, which may be empty. @param {Response} response */
export async function save(response) {
  const name = fileNameIn(response.headers.get("content-disposition") ?? "");
  const blob = await response.blob().catch(() => Promise.reject(networkError()));
  // A blob has the site's origin, so a browser that opened a document in place of saving it would run its scripts there.
  const type = /html|xml/.test(blob.type) || !blob.type ? "application/octet-stream" : blob.type;
  const href = URL.createObjectURL(new Blob([blob], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
  return name;
}
