/** What a reference draws now. It is read from the server only while its place is in view. */

/** @import { Chat, ChatError } from "../../core/types.js" */
/** @import { Card } from "./types.js" */

/** A card that is only scrolled past is not read. */
const DWELL_MS = 120;
/** A card that comes back into view after this long is read again. */
const FRESH_MS = 60_000;

/** @type {Set<Drawing>} */
const drawings = new Set();
/** The reads under way, which equal references share. @type {Map<string, Promise<{ cards: Card[] }>>} */
const reads = new Map();

/** Whether the card is not this visitor's to see any more. @param {ChatError} error */
export const isGone = ({ statusCode }) => statusCode === 403 || statusCode === 404;

/**
 * A press may have changed what any card shows.
 * @param {{ reference: string, cards?: Card[] | null }} [fresh] The drawing that came with its reply.
 */
export function outdateAll(fresh) {
  for (const drawing of drawings) {
    if (fresh?.cards && drawing.reference === fresh.reference) drawing.take(fresh.cards);
    else drawing.outdate();
  }
}

export class Drawing {
  /** Undefined until the first has come. @type {Card[] | undefined} */
  cards;
  /** Why the last read failed. @type {ChatError | undefined} */
  error;
  #freshUntil = 0;
  /** Only the newest read counts. */
  #version = 0;
  #isInView = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #ended = new AbortController();
  #chat;
  #onChange;

  /** @param {Chat} chat @param {string} reference @param {Element} place @param {() => void} onChange */
  constructor(chat, reference, place, onChange) {
    this.#chat = chat;
    this.reference = reference;
    this.#onChange = onChange;
    drawings.add(this);
    const { signal } = this.#ended;
    const observer = new IntersectionObserver((entries) => {
      this.#isInView = Boolean(entries.at(-1)?.isIntersecting);
      this.#readIfDue();
    });
    observer.observe(place);
    signal.addEventListener("abort", () => observer.disconnect());
    signal.addEventListener("abort", this.#followAnswers());
    // The visitor may have acted in another tab.
    document.addEventListener("visibilitychange", () => document.hidden || this.outdate(), { signal });
    addEventListener("online", () => this.error && this.outdate(), { signal });
  }

  /** Shows a drawing that has just been made. @param {Card[]} cards */
  take(cards) {
    if (this.#ended.signal.aborted) return;
    this.#version++;
    this.#freshUntil = Date.now() + FRESH_MS;
    this.cards = cards;
    this.error = undefined;
    this.#onChange();
  }

  /** Has it read again, now or when it next comes into view. */
  outdate() {
    this.#version++;
    this.#freshUntil = 0;
    reads.delete(this.reference);
    this.#readIfDue();
  }

  dispose() {
    this.#version++;
    this.#isInView = false;
    clearTimeout(this.#timer);
    this.#ended.abort();
    drawings.delete(this);
  }

  /** Any answer may have run a function, even one that is not shown. Returns the way to stop. */
  #followAnswers() {
    let wasBusy = this.#chat.busy;
    return this.#chat.subscribe(({ type }) => {
      if (type === "text") return;
      if (wasBusy && !this.#chat.busy) this.outdate();
      wasBusy = this.#chat.busy;
    });
  }

  #readIfDue() {
    clearTimeout(this.#timer);
    if (this.#isInView) this.#timer = setTimeout(() => Date.now() > this.#freshUntil && this.#read(), DWELL_MS);
  }

  async #read() {
    const version = ++this.#version;
    const { reference } = this;
    const read = reads.get(reference) ?? this.#chat.json("cards/read", { body: { reference } });
    reads.set(reference, read);
    const { cards, error } = await read.catch((cause) => ({ error: cause }));
    if (reads.get(reference) === read) reads.delete(reference);
    if (version !== this.#version) return;
    if (!error) return this.take(cards);
    this.error = error;
    if (isGone(error)) this.cards = [];
    this.#onChange();
  }
}
