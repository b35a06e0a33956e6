/** Files that were picked for a message and not yet sent, and the progress of their upload. */

import { alertFor } from "../alert.js";
import { h, set } from "../dom.js";
import { t } from "../strings.js";
import { addStyles } from "../styles.js";
import { admit } from "./checks.js";
import { fileChip } from "./chip.js";
import css from "./files.css";

export class FileTray {
  /** @type {Map<File, HTMLElement>} */
  #chips = new Map();
  #list = h("ul", "files");
  #problem = h("div", "file-problem");
  #progress = h("progress", "progress", { ariaLabel: t("uploading") });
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
    composer.statusSlot.after(this.#progress);
    context.signal.addEventListener(
      "abort",
      context.chat.subscribe(() => this.#update()),
    );
    this.#update();
  }

  /** Returns whether it took them all. @param {File[]} picked */
  async add(picked) {
    const { chat } = this.#context;
    const { files, refusal } = await admit(picked, () => chat.files, chat.session?.upload_bytes, chat.draft);
    chat.setFiles(files);
    this.#problem.replaceChildren(refusal && alertFor(refusal));
    return !refusal;
  }

  #update() {
    const { files, session, uploaded } = this.#context.chat;
    set(this.#progress, { hidden: uploaded === null, value: uploaded ?? 0 });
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
    return fileChip(file, () => {
      focusInput();
      chat.setFiles(chat.files.filter((other) => other !== file));
    });
  }
}
