/** The message box, with its send or stop button. */

import { h, icon, iconButton, set } from "./dom.js";
import { t } from "./strings.js";

export class Composer {
  input = h("textarea", "input", {
    rows: 1,
    ariaLabel: t("message"),
    placeholder: t("placeholder"),
  });
  /** For a feature's line above the box. */
  statusSlot = h("div", "slot");
  /** For a feature's button beside Send. */
  buttonSlot = h("div", "slot");
  #grower = h("div", "grower", {}, this.input);
  // One button for both, so that it keeps the focus.
  #action = iconButton("up", "send", t("send"), (event) => this.#act(event));
  /** @type {Promise<import("./files/index.js").FileTray | undefined> | undefined} */
  #tray;
  /** While picked files are being checked. It says whether all were taken. @type {Promise<unknown> | undefined} */
  #attaching;
  #showsStop = false;
  #allowFiles;
  #context;

  /** @param {import("./types.js").Context} context */
  constructor(context) {
    this.#context = context;
    this.#allowFiles = context.options.allowFiles !== false;
    const picker = h("input", "", { type: "file", multiple: true, hidden: true });
    picker.onchange = () => {
      this.#attach(picker.files);
      picker.value = "";
    };
    const attach = this.#allowFiles ? [iconButton("clip", "attach", t("attach"), () => picker.click()), picker] : [];
    const box = h("div", "box", {}, ...attach, this.#grower, this.buttonSlot, this.#action);
    this.element = h("div", "composer", {}, this.statusSlot, box);
    this.input.oninput = () => context.chat.setDraft(this.input.value);
    this.input.onkeydown = (event) => {
      // Safari ends the composition before this event, and marks its Enter only by the key code.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
      // A touch keyboard has no other way to begin a line.
      if (matchMedia("(pointer: coarse)").matches && !event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.#send();
    };
    this.input.onpaste = ({ clipboardData }) => {
      // An office program copies a picture beside its text, and the text is what was meant.
      if (!clipboardData?.types.includes("text/plain")) this.#attach(clipboardData?.files);
    };
    if (context.options.dictation) {
      // Without its file there is no microphone button, and the visitor types.
      import("../features/dictation/index.js").then((feature) => context.mount(feature, this), console.warn);
    }
  }

  /** @param {HTMLElement} target */
  acceptDrops(target) {
    const onDrag = (/** @type {DragEvent} */ event) => {
      if (!this.#allowFiles || !event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      target.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop") this.#attach(event.dataTransfer.files);
    };
    set(target, { ondragover: onDrag, ondragleave: onDrag, ondrop: onDrag });
  }

  update() {
    const { draft, files, uploaded, busy } = this.#context.chat;
    if (this.input.value !== draft) this.input.value = draft;
    this.#grower.dataset.text = draft;
    if (files.length || uploaded !== null) this.#fetchTray();
    set(this.#action, { ariaDisabled: String(!busy && !this.#hasContent()) });
    if (this.#showsStop === busy) return;
    this.#showsStop = busy;
    const label = t(busy ? "stop" : "send");
    set(this.#action, { title: label, ariaLabel: label }).replaceChildren(icon(busy ? "stop" : "up"));
  }

  #hasContent() {
    const { draft, files } = this.#context.chat;
    return Boolean(draft.trim() || files.length);
  }

  /** @param {MouseEvent} click */
  #act({ detail: clicks }) {
    const { chat } = this.#context;
    if (!chat.busy) this.#send();
    // The second half of a double click on Send is no Stop.
    else if (clicks < 2) chat.stop();
  }

  async #send() {
    const { chat } = this.#context;
    // The message must not go without a file that was picked a moment ago.
    if (this.#attaching && !(await this.#attaching)) return;
    if (chat.busy || !this.#hasContent()) return;
    this.input.focus();
    chat.send(chat.draft, chat.files);
  }

  #fetchTray() {
    const { chat } = this.#context;
    this.#tray ??= import("./files/index.js").then(
      ({ FileTray }) => new FileTray(this.#context, this),
      (error) => {
        // Reporting causes an update, which must not fetch again at once.
        chat.report(error);
        return (this.#tray = undefined);
      },
    );
    return this.#tray;
  }

  /** @param {FileList | null} [list] */
  async #attach(list) {
    const files = [...(list ?? [])];
    if (!this.#allowFiles || !files.length) return;
    // The size limit comes with the session.
    const ready = Promise.all([this.#fetchTray(), this.#context.chat.start(), this.#attaching]);
    const attaching = (this.#attaching = ready.then(([tray]) => tray?.add(files)));
    await attaching;
    if (this.#attaching === attaching) this.#attaching = undefined;
  }
}
