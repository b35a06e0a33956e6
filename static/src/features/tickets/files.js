/** The files of a ticket that is being written. */

import { alertFor } from "../../panel/alert.js";
import { button, h, set } from "../../panel/dom.js";
import { admit } from "../../panel/files/checks.js";
import { fileChip } from "../../panel/files/chip.js";
import { translator } from "../../panel/strings.js";
import { ENGLISH } from "./strings.js";

/** @import { Chat } from "../../core/types.js" */

const t = translator(ENGLISH);

/** @type {Map<string, File[]>} By viewer and call. Storage cannot hold files, so they last as long as the page. */
const kept = new Map();

/** @type {(chat: Chat, callId: string) => string} */
const keyOf = (chat, callId) => `${chat.session?.viewer}/${callId}`;

/** @type {(chat: Chat, fromCall: string, toCall: string) => void} */
export function moveFiles(chat, fromCall, toCall) {
  kept.set(keyOf(chat, toCall), kept.get(keyOf(chat, fromCall)) ?? []);
  kept.delete(keyOf(chat, fromCall));
}

export class TicketFiles {
  #list = h("ul", "files");
  #notice = h("div", "request-problem");
  #picker = h("input", "", { type: "file", multiple: true, hidden: true });
  #attach = button("button", t("ticketAttach"), () => this.#picker.click());
  element = h("div", "ticket-files", {}, this.#list, this.#notice, this.#attach, this.#picker);
  #chat;
  #key;
  /** The names of the files that a page load took, until each is added again. */
  #lost;

  /**
   * @param {Chat} chat
   * @param {string} callId
   * @param {string[]} earlierNames The files that the draft had.
   */
  constructor(chat, callId, earlierNames) {
    this.#chat = chat;
    this.#key = keyOf(chat, callId);
    this.#lost = new Set(earlierNames);
    this.#picker.onchange = () => {
      this.#add([...(this.#picker.files ?? [])]);
      this.#picker.value = "";
    };
    this.#draw("");
  }

  /** Files that are dropped there do not reach the message box. @param {HTMLElement} target */
  acceptDrops(target) {
    /** @param {DragEvent} event */
    const onDrag = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      target.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop") this.#add([...event.dataTransfer.files]);
    };
    set(target, { ondragover: onDrag, ondragleave: onDrag, ondrop: onDrag });
  }

  get chosen() {
    return kept.get(this.#key) ?? [];
  }

  get names() {
    return [...this.chosen.map(({ name }) => name), ...this.#lost];
  }

  forget() {
    kept.delete(this.#key);
  }

  /** @param {File[]} picked */
  async #add(picked) {
    const { files, refusal } = await admit(picked, () => this.chosen, this.#chat.session?.upload_bytes);
    this.#choose(files, refusal);
    this.element.scrollIntoView({ block: "nearest" });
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
    for (const { name } of this.chosen) this.#lost.delete(name);
    const reminder = this.#lost.size && t("ticketFilesNeeded", { names: [...this.#lost].join(", ") });
    this.#notice.replaceChildren(...[notice, reminder].filter(Boolean).map((words) => alertFor(words)));
  }
}
