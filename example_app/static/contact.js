// Keeps an unsent message in this tab, so that it is still there after signing in again. Nobody else is shown it.

import { customer } from "./account.js";

const DRAFT = "shop:contact-draft";
const message = /** @type {HTMLTextAreaElement} */ (document.querySelector("#message"));
const formId = /** @type {HTMLInputElement} */ (document.querySelector("[name=form_id]")).value;

function saveDraft() {
  sessionStorage.setItem(DRAFT, JSON.stringify({ customer, formId, text: message.value }));
}

const draft = JSON.parse(sessionStorage.getItem(DRAFT) ?? "{}");
const wasFiled = document.querySelector(`[data-form-id="${draft.formId}"]`);
if (draft.customer === customer && !wasFiled) message.value ||= draft.text;

// A refused message is answered with this page. Without this, Back or a reload would offer to send it again.
history.replaceState(null, "", location.href);

saveDraft();
message.addEventListener("input", saveDraft);
document.querySelector("form.account")?.addEventListener("submit", () => sessionStorage.removeItem(DRAFT));
