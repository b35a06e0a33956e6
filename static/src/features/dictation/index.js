/** The microphone button. What the visitor says is added to the draft, for them to read and send. */

import { alertFor } from "../../panel/alert.js";
import { announce } from "../../panel/announcer.js";
import { button, h, icon, iconButton, set } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { addStyles } from "../../panel/styles.js";
import css from "./dictation.css";
import { record, recordingType } from "./recorder.js";
import { ENGLISH } from "./strings.js";

/** @import { Chat } from "../../core/types.js" */
/** @import { Composer } from "../../panel/composer.js" */

const t = translator(ENGLISH);
const WARN_SECONDS = 110;
const MAX_SECONDS = 120;
const MAX_BYTES = 25_000_000;
const MICROPHONE = "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5 11a7 7 0 0 0 14 0M12 18v3";

function microphoneIcon() {
  const drawing = icon("check");
  drawing.firstElementChild?.setAttribute("d", MICROPHONE);
  return drawing;
}

/**
 * Add the button to a message box. It shows while this visitor's tenant and browser can both dictate.
 * @param {import("../../panel/types.js").Context} context
 * @param {Composer} composer
 */
export function mount({ chat }, composer) {
  if (!recordingType()) return undefined;
  addStyles(css);
  return new Dictation(chat, composer);
}

class Dictation {
  #button = iconButton("check", "dictate", t("dictate"), () => this.#press());
  #status = h("div", "slot");
  /** From the press until the text is in the box. Aborting it frees the microphone. @type {AbortController | null} */
  #attempt = null;
  /** Set while the microphone records. @type {(() => void) | null} */
  #finish = null;
  #viewer = "";
  #listeners = new AbortController();
  #chat;
  #composer;

  /**
   * @param {Chat} chat
   * @param {Composer} composer
   */
  constructor(chat, composer) {
    this.#chat = chat;
    this.#composer = composer;
    this.#button.hidden = true;
    this.#showRecording(null);
    composer.buttonSlot.append(this.#button);
    composer.statusSlot.append(this.#status);
    this.#listen();
  }

  dispose() {
    this.#listeners.abort();
    this.#end();
  }

  #listen() {
    const { signal } = this.#listeners;
    let wasBusy = this.#chat.busy;
    const unsubscribe = this.#chat.subscribe(({ type }) => {
      const { busy, open, page } = this.#chat;
      // The visitor has sent a message, so an earlier failure no longer matters.
      if (busy && !wasBusy && !this.#attempt) this.#end();
      wasBusy = busy;
      if (type === "reset" || !(open || page.options.placement === "inline")) this.#end();
      this.#followViewer();
    });
    signal.addEventListener("abort", unsubscribe);
    document.addEventListener("visibilitychange", () => document.hidden && this.#attempt && this.#end(), { signal });
    // Capturing comes before the panel, which would close on Escape.
    addEventListener("keydown", (event) => this.#cancelOnEscape(event), { capture: true, signal });
    addEventListener("online", () => this.#askTenant(), { signal });
    addEventListener("focus", () => this.#askTenant(), { signal });
    this.#followViewer();
  }

  #followViewer() {
    const viewer = this.#chat.session?.viewer ?? "";
    if (viewer === this.#viewer) return;
    this.#viewer = viewer;
    this.#end();
    this.#askTenant();
  }

  async #askTenant() {
    const config = this.#viewer && (await this.#chat.config().catch(() => null));
    this.#button.hidden = !config?.permissions?.[0]?.speech_to_text_enabled;
  }

  /** @param {KeyboardEvent} event */
  #cancelOnEscape(event) {
    if (event.key !== "Escape" || !this.#attempt) return;
    event.preventDefault();
    event.stopPropagation();
    this.#cancel();
  }

  #cancel() {
    this.#end();
    announce(t("dictationCanceled"));
    this.#button.focus();
  }

  #press() {
    if (this.#finish) this.#finish();
    else if (!this.#attempt) this.#dictate();
  }

  #begin() {
    this.#attempt = new AbortController();
    this.#status.replaceChildren();
    return this.#attempt.signal;
  }

  /** @param {Node | string} [notice] What stays above the box. */
  #end(notice = "") {
    this.#attempt?.abort();
    this.#attempt = null;
    this.#showRecording(null);
    this.#status.replaceChildren(notice);
  }

  async #dictate() {
    const signal = this.#begin();
    let recording;
    try {
      recording = await record(signal);
    } catch (/** @type {any} */ error) {
      const problem = error.name === "NotAllowedError" ? "dictationDenied" : "dictationNoMicrophone";
      if (!signal.aborted) this.#end(alertFor(t(problem)));
      return;
    }
    this.#showRecording(recording.finish);
    const clock = this.#startClock(recording.finish);
    const file = await recording.file;
    clearInterval(clock);
    if (!signal.aborted) await this.#transcribe(file, signal);
  }

  /** @param {() => void} finish */
  #startClock(finish) {
    const startedAt = Date.now();
    const time = h("span", "dictation-time", { role: "timer" }, "0:00");
    const words = this.#showProgress(t("dictationListening"), time);
    const warning = t("dictationEndsSoon", { seconds: MAX_SECONDS - WARN_SECONDS });
    return setInterval(() => {
      const seconds = Math.round((Date.now() - startedAt) / 1000);
      time.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
      if (seconds >= MAX_SECONDS) finish();
      else if (seconds >= WARN_SECONDS && words.textContent !== warning) {
        words.textContent = warning;
        announce(warning);
      }
    }, 1000);
  }

  /**
   * @param {File} file
   * @param {AbortSignal} signal
   */
  async #transcribe(file, signal) {
    const chat = this.#chat;
    this.#showRecording(null);
    if (!file.size) return this.#end(alertFor(t("dictationBlank")));
    if (file.size > Math.min(MAX_BYTES, chat.session?.upload_bytes ?? MAX_BYTES)) {
      return this.#end(alertFor(t("dictationTooLarge")));
    }
    this.#showProgress(t("dictationTranscribing"));
    const body = new FormData();
    body.append("file", file);
    try {
      const { text } = await chat.json("api/sdk/v1/audio/transcriptions", { body, signal });
      if (!signal.aborted) this.#addToDraft(String(text ?? "").trim());
    } catch {
      if (signal.aborted) return;
      // The recording is kept, so that nothing has to be said again.
      const retry = () => {
        this.#button.focus();
        this.#transcribe(file, this.#begin());
      };
      this.#end(alertFor(t("dictationFailed"), retry));
    }
  }

  /** @param {string} text */
  #addToDraft(text) {
    if (!text) return this.#end(alertFor(t("dictationBlank")));
    this.#end();
    const { draft } = this.#chat;
    this.#chat.setDraft(/\S$/.test(draft) ? `${draft} ${text}` : draft + text);
    this.#composer.input.focus();
    announce(t("dictationAdded", { text }));
  }

  /** @param {(() => void) | null} finish */
  #showRecording(finish) {
    if (this.#finish === finish && this.#button.isConnected) return;
    this.#finish = finish;
    const label = t(finish ? "dictationFinish" : "dictate");
    set(this.#button, { title: label, ariaLabel: label }).replaceChildren(finish ? icon("check") : microphoneIcon());
    this.#button.classList.toggle("recording", Boolean(finish));
  }

  /**
   * Returns the element that holds the words.
   * @param {string} text
   * @param {Node | string} [time]
   */
  #showProgress(text, time = "") {
    const words = h("span", "", {}, text);
    const cancel = button("button", t("dictationCancel"), () => this.#cancel());
    this.#status.replaceChildren(h("div", "dictation", {}, words, time, cancel));
    announce(text);
    return words;
  }
}
