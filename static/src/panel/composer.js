/** The message box, with its send or stop button. */

import { chat } from "../client/chat.js";
import { h, icon, iconButton, load } from "./dom.js";
import { t } from "./strings.js";

export class Composer {
  input = h("textarea", "input", { rows: 1, ariaLabel: t("message"), placeholder: t("placeholder") });
  // One button for both, so that it keeps the focus. A double click on send must not stop.
  #action = iconButton("up", "send", t("send"), ({ detail }) => (chat.busy ? detail < 2 && chat.stop() : this.#send()));
  #progress = h("progress", "progress", { ariaLabel: t("uploading") });
  /** @type {import("./files.js").FileTray | undefined} */
  #tray;
  #busy = false;
  #allowFiles;
  #report;

  /**
   * @param {import("./types.js").Options} options
   * @param {(error: unknown) => void} report
   */
  constructor(options, report) {
    this.#allowFiles = options.allowFiles !== false;
    this.#report = report;
    const picker = h("input", "", { type: "file", multiple: true, hidden: true });
    picker.onchange = () => {
      this.#add(picker.files);
      picker.value = "";
    };
    const attach = this.#allowFiles ? [iconButton("clip", "attach", t("attach"), () => picker.click()), picker] : [];
    this.element = h("div", "composer", {}, this.#progress, h("div", "box", {}, ...attach, this.input, this.#action));
    this.input.enterKeyHint = "send";
    this.input.oninput = () => {
      chat.setDraft(this.input.value);
      this.update();
    };
    this.input.onkeydown = (event) => {
      // Safari ends the composition before this event, and marks its Enter only by the key code.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.#send();
    };
    this.input.onpaste = ({ clipboardData }) => {
      // An office program copies a picture beside its text, and the text is what was meant.
      if (!clipboardData?.types.includes("text/plain")) this.#add(clipboardData?.files);
    };
  }

  /** @param {HTMLElement} target */
  acceptDrops(target) {
    target.ondragover =
      target.ondragleave =
      target.ondrop =
        (event) => {
          if (!this.#allowFiles || !event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          target.classList.toggle("dropping", event.type === "dragover");
          if (event.type === "drop") this.#add(event.dataTransfer.files);
        };
  }

  update() {
    this.#tray?.followViewer();
    if (this.input.value !== chat.draft) this.input.value = chat.draft;
    this.#progress.hidden = chat.uploaded === null;
    this.#progress.value = chat.uploaded ?? 0;
    this.#action.ariaDisabled = String(!chat.busy && !this.#hasContent());
    if (this.#busy === chat.busy) return;
    this.#busy = chat.busy;
    this.#action.title = this.#action.ariaLabel = t(chat.busy ? "stop" : "send");
    this.#action.replaceChildren(icon(chat.busy ? "stop" : "up"));
  }

  #hasContent() {
    return Boolean(this.input.value.trim() || this.#tray?.files.length);
  }

  async #send() {
    this.#tray?.followViewer();
    if (chat.busy || !this.#hasContent()) return;
    const files = this.#tray?.files ?? [];
    this.input.focus();
    this.#report(null);
    if (await chat.send(this.input.value, files)) this.#tray?.remove(files);
  }

  /** @param {FileList | null} [list] */
  async #add(list) {
    const files = [...(list ?? [])];
    if (!this.#allowFiles || !files.length) return;
    try {
      /** @type {[typeof import("./files.js"), void]} */
      const [{ FileTray }] = await Promise.all([load("files"), chat.start()]);
      this.#tray ??= new FileTray(this);
      this.#tray.add(files);
    } catch (error) {
      this.#report(error);
    }
  }
}
