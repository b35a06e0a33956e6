/** One card. A part that has not changed is not touched, so the focus and a half-filled question survive a redrawing. */

import { isOnImageHost } from "../../markdown/images.js";
import { createLink, safeUrl } from "../../markdown/links.js";
import { h, holdsFocus, icon, set } from "../../panel/dom.js";
import { KeyedViews } from "../../panel/keyed.js";
import { TextView } from "../../panel/text.js";
import { PressView } from "./press-view.js";

/** @import { Context } from "../../panel/types.js" */
/** @import { Drawing } from "./drawing.js" */
/** @import { Card, CardButton, CardLink } from "./types.js" */

/** @type {(address: string | null, imageHosts?: string[]) => HTMLElement | ""} */
function imageFor(address, imageHosts = []) {
  const src = safeUrl(address);
  if (!src || !isOnImageHost(src, imageHosts)) {
    if (address) console.warn("AGO: a card's image is left out, since the option image_hosts does not allow it.");
    return "";
  }
  // The title beside it says what it shows.
  const image = h("img", "card-image", { alt: "", loading: "lazy", referrerPolicy: "no-referrer", src });
  image.onerror = () => image.remove();
  return image;
}

/** @type {(text: string, context: Context) => HTMLElement} */
function textFor(text, context) {
  const view = new TextView(context);
  const draw = () => void (view.draw({ text }, Infinity, true) || requestAnimationFrame(draw));
  draw();
  // It has Markdown's look, but is no bubble for a site's CSS.
  view.element.part.value = "card-text";
  return view.element;
}

/** @param {Card["fields"]} fields */
function fieldsFor(fields) {
  const rows = fields.flatMap(({ label, value }) => [
    h("dt", "card-label", {}, h("span", "", { dir: "auto" }, label)),
    h("dd", "card-value", {}, h("span", "", { dir: "auto" }, value)),
  ]);
  return h("dl", "card-fields", {}, ...rows);
}

/** @param {CardButton | CardLink} item */
const labelFor = ({ label }) => h("span", "", { dir: "auto" }, label);

/** @param {CardLink} link */
function linkFor(link) {
  const { href, target, rel } = createLink(link.url);
  return h("a", "button card-link", { href, target, rel }, labelFor(link), icon("up"));
}

export class CardView {
  #head = h("div", "card-head");
  #body = h("div", "card-body");
  #row = h("div", "buttons card-buttons");
  element = h("div", "card", { role: "group", tabIndex: -1 }, this.#head, this.#body, this.#row);
  /** @type {KeyedViews<(CardButton | CardLink) & { key: string }, { element: HTMLElement }>} */
  #buttons = new KeyedViews(this.#row);
  /** @type {Record<string, string>} */
  #drawn = {};
  #context;

  /** @param {Card} card @param {Context} context @param {Drawing} drawing */
  constructor(card, context, drawing) {
    this.card = card;
    this.#context = context;
    this.foot = new PressView(context, drawing, () => this.#drawButtons());
    this.element.append(this.foot.element);
    this.#draw();
  }

  /** @param {Card} card */
  update(card) {
    const hadFocus = holdsFocus(this.element);
    this.card = card;
    this.foot.noteDrawing(this.#draw());
    if (hadFocus && !holdsFocus(this.element)) this.element.focus({ preventScroll: true });
  }

  /** Returns whether anything that the visitor sees has changed. */
  #draw() {
    const { title, image, badge, text, fields, buttons } = this.card;
    const context = this.#context;
    const changes = [
      this.#ifChanged("head", [title, image, badge], () => {
        const name = h("p", "card-title", { dir: "auto" }, title);
        const titles = h("div", "card-titles", {}, name, badge ? h("span", "card-badge", { dir: "auto" }, badge) : "");
        set(this.element, { ariaLabel: title });
        this.#head.replaceChildren(imageFor(image, context.options.imageHosts), titles);
      }),
      this.#ifChanged("body", [text, fields], () =>
        this.#body.replaceChildren(text ? textFor(text, context) : "", fields.length ? fieldsFor(fields) : ""),
      ),
      this.#ifChanged("buttons", buttons, () => this.#drawButtons()),
    ];
    return changes.includes(true);
  }

  /** @type {(part: string, content: unknown, draw: () => void) => boolean} */
  #ifChanged(part, content, draw) {
    const state = JSON.stringify(content);
    if (state === this.#drawn[part]) return false;
    this.#drawn[part] = state;
    draw();
    return true;
  }

  #drawButtons() {
    const { pressed, isAsking } = this.foot;
    this.#row.hidden = isAsking;
    const items = this.card.buttons
      .filter((item) => "id" in item || safeUrl(item.url)?.startsWith("http"))
      .map((item, index) => ({ ...item, key: JSON.stringify([index, item]) }));
    const views = this.#buttons.match(items, (item) => ({
      element: "id" in item ? this.#buttonFor(item) : linkFor(item),
    }));
    for (const [index, item] of items.entries()) {
      if (!("id" in item)) continue;
      const isPressed = item.id === pressed?.id;
      // A disabled button would lose the focus.
      const element = set(views[index].element, { ariaDisabled: pressed ? "true" : null, ariaBusy: String(isPressed) });
      element.part.toggle("busy", isPressed);
    }
  }

  /** @param {CardButton} item */
  #buttonFor(item) {
    const onclick = () => this.foot.press(item, this.card.title);
    return h("button", "button card-button", { type: "button", onclick }, labelFor(item), h("i", "spinner"));
  }
}
