/** Files that were picked and not yet sent. The server's limits are checked here, before a byte goes up. */

import { alertFor } from "../alert.js";
import { announce } from "../announcer.js";
import { h, iconButton } from "../dom.js";
import { wording } from "../strings.js";
import { addStyles } from "../styles.js";
import css from "./files.css";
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
function inUnits(bytes) {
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

/** The server's limit is on the whole upload, so room is kept for the message, its context and the page's functions. */
const roomForFiles = (limit = Infinity) => limit - Math.min(limit / 10, MOST_TEXT_BYTES);

/** @param {File[]} files */
const uploadSize = (files) =>
  files.reduce((total, { size, name }) => total + size + PART_BYTES + name.length * NAME_BYTES, 0);

/** @type {(one: File, other: File) => boolean} */
const isSame = (one, other) =>
  one.name === other.name && one.size === other.size && one.lastModified === other.lastModified;

/** A dropped folder looks like a file until it is read. @param {File} file */
const isReadable = (file) =>
  (file.size ? file.slice(0, 1) : file).arrayBuffer().then(
    () => true,
    () => false,
  );

export class FileTray {
  /** @type {Map<File, HTMLElement>} */
  #chips = new Map();
  #list = h("ul", "files");
  #problem = h("div", "file-problem");
  /** @type {File[] | undefined} */
  #drawn;
  #context;

  /**
   * @param {import("../types.js").Context} context
   * @param {import("../composer.js").Composer} composer
   */
  constructor(context, composer) {
    addStyles(css);
    this.#context = context;
    composer.element.prepend(this.#problem, this.#list);
    composer.signal.addEventListener(
      "abort",
      context.chat.subscribe(() => this.#update()),
    );
    this.#update();
  }

  /** @param {File[]} picked */
  async add(picked) {
    const { chat } = this.#context;
    const readable = await Promise.all(picked.map(isReadable));
    const files = [...chat.files];
    const refusals = new Set();
    for (const [index, file] of picked.entries()) {
      if (files.some((other) => isSame(file, other))) continue;
      const refusal = readable[index] ? this.#refusalOf(file, files) : t("notAFile", { name: file.name });
      if (refusal) {
        refusals.add(refusal);
      } else {
        files.push(file);
        announce(t("attached", { name: file.name }));
      }
    }
    chat.setFiles(files);
    this.#problem.replaceChildren(refusals.size ? alertFor([...refusals].slice(0, 3).join(" ")) : "");
  }

  /** @type {(file: File, others: File[]) => string | undefined} */
  #refusalOf(file, others) {
    if (others.length >= MOST_FILES) return t("tooManyFiles", { limit: MOST_FILES });
    const room = roomForFiles(this.#context.chat.session?.upload_bytes ?? undefined);
    if (uploadSize([...others, file]) > room) return t("fileTooLarge", { name: file.name, limit: inUnits(room) });
  }

  #update() {
    const { files, session } = this.#context.chat;
    // Files are their owner's: out of sight while nobody is known to be here.
    this.#list.hidden = this.#problem.hidden = !session;
    if (files === this.#drawn) return;
    this.#drawn = files;
    this.#problem.replaceChildren();
    this.#chips = new Map(files.map((file) => [file, this.#chips.get(file) ?? this.#chip(file)]));
    this.#list.replaceChildren(...this.#chips.values());
  }

  /** @param {File} file */
  #chip(file) {
    const { chat, focusInput } = this.#context;
    const { name, size } = file;
    const remove = iconButton("close", "remove-file", t("removeFile", { name }), () => {
      focusInput();
      chat.setFiles(chat.files.filter((other) => other !== file));
    });
    return h("li", "file", {}, h("span", "", { dir: "auto" }, name), h("span", "hint", {}, inUnits(size)), remove);
  }
}
