/** The files of a ticket that is being written. */

import { alertFor } from "../../panel/alert.js";
import { button, h } from "../../panel/dom.js";
import { admit } from "../../panel/files/checks.js";
import { fileChip } from "../../panel/files/chip.js";
import { translator } from "../../panel/strings.js";
import { ENGLISH } from "./strings.js";

const t = translator(ENGLISH);

/** @type {Map<string, File[]>} By viewer and call. Storage cannot hold files, so they last as long as the page. */
const kept = new Map();

export class TicketFiles {
  #list = h("ul", "files");
  #notice = h("div", "card-problem");
  #picker = h("input", "", { type: "file", multiple: true, hidden: true });
  #attach = button("button", t("ticketAttach"), () => this.#picker.click());
  element = h("div", "ticket-files", {}, this.#list, this.#notice, this.#attach, this.#picker);
  #key;

  /**
   * @param {import("../../core/types.js").Chat} chat
   * @param {string} callId
   * @param {string[]} earlierNames The files that the draft had.
   */
  constructor(chat, callId, earlierNames) {
    this.#key = `${chat.session?.viewer}/${callId}`;
    this.#picker.onchange = async () => {
      const picked = [...(this.#picker.files ?? [])];
      this.#picker.value = "";
      const { files, refusal } = await admit(picked, () => this.chosen, chat.session?.upload_bytes);
      this.#choose(files, refusal);
    };
    const areLost = earlierNames.length > 0 && !this.chosen.length;
    this.#draw(areLost ? t("ticketFilesNeeded", { names: earlierNames.join(", ") }) : "");
  }

  get chosen() {
    return kept.get(this.#key) ?? [];
  }

  get names() {
    return this.chosen.map(({ name }) => name);
  }

  forget() {
    kept.delete(this.#key);
  }

  /** @param {File[]} files */
  #choose(files, notice = "") {
    kept.set(this.#key, files);
    this.#draw(notice);
    this.element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @param {string} notice */
  #draw(notice) {
    /** @param {File} file */
    const remove = (file) => {
      this.#attach.focus();
      this.#choose(this.chosen.filter((other) => other !== file));
    };
    this.#list.replaceChildren(...this.chosen.map((file) => fileChip(file, () => remove(file))));
    this.#notice.replaceChildren(notice && alertFor(notice));
  }
}
