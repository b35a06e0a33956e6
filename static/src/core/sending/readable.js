/**
 * A browser reports a folder, or a file that has changed since it was picked, as a failure of the network.
 * Reading a byte of it first tells the two apart.
 */

import { AgoError } from "../model/errors.js";

/** @param {File} file */
export const isReadable = (file) =>
  (file.size ? file.slice(0, 1) : file).arrayBuffer().then(
    () => true,
    () => false,
  );

/** Rejects with an error that names the first file that cannot be read. @param {File[]} files */
export async function checkReadable(files) {
  for (const file of files) {
    if (await isReadable(file)) continue;
    const message = `${file.name} cannot be read. It may be a folder, or have changed since you attached it.`;
    throw Object.assign(new AgoError(message, "file_unreadable"), { fileName: file.name });
  }
}
