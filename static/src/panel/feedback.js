/** Thumbs. A rating counts at once; a thumb down then asks why. */

import { chat } from "../client/chat.js";
import { alertFor, announce, button, h } from "./dom.js";
import { translator } from "./strings.js";
import { addStyles } from "./styles.js";
import css from "./extras.css";

addStyles(css);

export const ENGLISH = {
  feedbackTitle: "What went wrong?",
  inaccurate: "Inaccurate",
  incomplete: "Incomplete",
  information_not_found: "Information not found",
  technical_issue: "Technical problem",
  comment: "Comment (optional)",
  sendFeedback: "Send feedback",
  skip: "Skip",
  thanks: "Thank you for your feedback.",
};
const t = translator(ENGLISH);
const REASONS = /** @type {const} */ (["inaccurate", "incomplete", "information_not_found", "technical_issue"]);

/**
 * @param {string} messageId
 * @param {"positive" | "negative"} rating
 * @param {HTMLElement} thumb
 * @param {HTMLElement} outcome Where the form or the thanks go.
 */
export async function rate(messageId, rating, thumb, outcome) {
  if (thumb.ariaPressed !== "true") await chat.feedback(messageId, rating);
  for (const other of thumb.parentElement?.querySelectorAll("[aria-pressed]") ?? [])
    other.ariaPressed = String(other === thumb);
  const thank = () => {
    thumb.focus();
    outcome.replaceChildren(h("p", "hint", {}, t("thanks")));
    announce(t("thanks"));
  };
  if (rating === "positive") return thank();

  const boxes = REASONS.map((value) => h("input", "", { type: "checkbox", value }));
  const choices = REASONS.map((reason, index) => h("label", "choice", {}, boxes[index], t(reason)));
  const comment = h("textarea", "control", { rows: 2, dir: "auto" });
  const problem = h("div", "card-problem");
  const form = h(
    "form",
    "card",
    {},
    h("fieldset", "", {}, h("legend", "card-title", {}, t("feedbackTitle")), ...choices),
    h("label", "field", {}, t("comment"), comment),
    h("div", "buttons", {}, h("button", "button primary", {}, t("sendFeedback")), button("button", t("skip"), thank)),
    problem,
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    const reasons = boxes.filter(({ checked }) => checked).map(({ value }) => value);
    try {
      await chat.feedback(messageId, rating, { reasons, comment: comment.value.trim() });
      thank();
    } catch (error) {
      problem.replaceChildren(alertFor(error));
    }
    form.ariaBusy = null;
  };
  outcome.replaceChildren(form);
  boxes[0].focus();
  form.scrollIntoView({ block: "nearest" });
}
