/** Files that were picked and not yet sent. The server's limits are checked here, before a byte goes up. */

import { chat } from "../client/chat.js";
import { alertFor, announce, h, iconButton } from "./dom.js";
import { translator, wording } from "./strings.js";
import { addStyles } from "./styles.js";
import css from "./extras.css";

addStyles(css);

export const ENGLISH = {
  attached: "{name} is attached.",
  removeFile: "Remove {name}",
  fileTooLarge: "{name} does not fit: one message can carry {limit} of files.",
  tooManyFiles: "One message can carry {limit} files.",
};
const t = translator(ENGLISH);
/** `MAX_PARTS` in the gateway. */
const MOST_FILES = 100;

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

export class FileTray {
  /** @type {Map<File, HTMLElement>} */
  #chips = new Map();
  #list = h("ul", "files");
  #problem = h("div", "card-problem");
  #composer;
  #owner = chat.viewer.last;

  /** @param {import("./composer.js").Composer} composer */
  constructor(composer) {
    this.#composer = composer;
    composer.element.prepend(this.#problem, this.#list);
  }

  get files() {
    return [...this.#chips.keys()];
  }

  /** Files are their owner's: out of sight while nobody is known to be here, and gone once someone else is. */
  followViewer() {
    const before = this.#owner;
    this.#owner = chat.viewer.last;
    this.#list.hidden = this.#problem.hidden = Boolean(this.#owner) && !chat.api.viewer;
    if (before && before !== this.#owner) this.remove(this.files);
  }

  /** @param {File[]} files */
  add(files) {
    const refusals = new Set(files.map((file) => this.#take(file)).filter(Boolean));
    this.#problem.replaceChildren(refusals.size ? alertFor([...refusals].slice(0, 3).join(" ")) : "");
    this.#composer.update();
  }

  /** @param {File[]} files */
  remove(files) {
    for (const file of files) {
      this.#chips.get(file)?.remove();
      this.#chips.delete(file);
    }
    this.#problem.replaceChildren();
    this.#composer.update();
  }

  /**
   * Returns why not, if the file is refused.
   * @param {File} file
   */
  #take(file) {
    const { name, size } = file;
    const { files } = this;
    if (files.some((other) => other.name === name && other.size === size && other.lastModified === file.lastModified))
      return "";
    if (files.length >= MOST_FILES) return t("tooManyFiles", { limit: MOST_FILES });
    const limit = chat.uploadBytes ?? Infinity;
    if (files.reduce((total, other) => total + other.size, size) > limit)
      return t("fileTooLarge", { name, limit: inUnits(limit) });
    const remove = iconButton("close", "remove-file", t("removeFile", { name }), () => {
      this.#composer.input.focus();
      this.remove([file]);
    });
    const chip = h(
      "li",
      "file",
      {},
      h("span", "", { dir: "auto" }, name),
      h("span", "hint", {}, inUnits(size)),
      remove,
    );
    this.#chips.set(file, this.#list.appendChild(chip));
    announce(t("attached", { name }));
    return "";
  }
}
