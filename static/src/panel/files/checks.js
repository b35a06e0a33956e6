/** Which picked files can be sent. The server's limits are checked here, before a byte goes up. */

import { isReadable } from "../../core/sending/readable.js";
import { announce } from "../announcer.js";
import { wording } from "../strings.js";
import { t } from "./strings.js";

/** `MAX_PARTS` in the gateway. */
const MOST_FILES = 100;
/** A file's boundary and headers in an upload, apart from its name. */
const PART_BYTES = 400;
/** A character of a name takes at most this many bytes there. */
const NAME_BYTES = 3;
/** The default of `Limits.json_bytes`, which bounds what is sent beside the files. */
const MOST_TEXT_BYTES = 2 ** 20;

/** @param {number} bytes */
export function inUnits(bytes) {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  const unit = ["byte", "kilobyte", "megabyte", "gigabyte"][power];
  const format = /** @type {const} */ ({
    style: "unit",
    unit,
    unitDisplay: power ? "short" : "long",
    maximumFractionDigits: 1,
  });
  return (bytes / 1024 ** power).toLocaleString(wording.locale, format);
}

/**
 * The server's limit is on the whole upload. So the text written so far counts, and room is kept for more of it, its
 * context and the page's functions.
 * @type {(limit: number, text: string) => number}
 */
function roomForFiles(limit, text) {
  // A form sends each line end as two bytes.
  const written = new Blob([text.replaceAll("\n", "\r\n")]).size;
  return Math.max(limit - written - Math.min(limit / 10, MOST_TEXT_BYTES), 0);
}

/** @param {File[]} files */
const uploadSize = (files) =>
  files.reduce((total, { size, name }) => total + size + PART_BYTES + name.length * NAME_BYTES, 0);

/** @type {(one: File, other: File) => boolean} */
const isSame = (one, other) =>
  one.name === other.name && one.size === other.size && one.lastModified === other.lastModified;

/** @type {(file: File, others: File[], room: number) => string | undefined} */
function refusalOf(file, others, room) {
  if (others.length >= MOST_FILES) return t("tooManyFiles", { limit: MOST_FILES });
  if (uploadSize([...others, file]) > room) return t("fileTooLarge", { name: file.name, limit: inUnits(room) });
}

/**
 * Returns the held files with those of `picked` that fit, and words about any that do not.
 * @param {File[]} picked
 * @param {() => File[]} held Asked once the picked files have been read, since it may change meanwhile.
 * @param {number | null} [uploadBytes] The server's limit.
 * @param {string} [text] The message that the files go with.
 */
export async function admit(picked, held, uploadBytes, text = "") {
  const readable = await Promise.all(picked.map(isReadable));
  const room = roomForFiles(uploadBytes ?? Infinity, text);
  const files = [...held()];
  const refusals = new Set();
  for (const [index, file] of picked.entries()) {
    if (files.some((other) => isSame(file, other))) continue;
    const refusal = readable[index] ? refusalOf(file, files, room) : t("notAFile", { name: file.name });
    if (refusal) {
      refusals.add(refusal);
    } else {
      files.push(file);
      announce(t("attached", { name: file.name }));
    }
  }
  return { files, refusal: [...refusals].slice(0, 3).join(" ") };
}
