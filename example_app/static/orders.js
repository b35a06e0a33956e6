// The orders page: its filter, which the visitor and the agent both work.

import { ago } from "/ago/client.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("#filter"));
const filter = /** @type {RadioNodeList} */ (form.elements.namedItem("status"));
const rows = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-order]"));

function applyFilter() {
  for (const row of rows) row.hidden = filter.value !== "all" && filter.value !== row.dataset.status;
  history.replaceState(null, "", `?status=${filter.value}`);
}

let refreshing = new AbortController();

async function refreshRows() {
  // An earlier request could answer last, with older states.
  refreshing.abort();
  refreshing = new AbortController();
  const states = await fetch("/orders/states", { redirect: "error", signal: refreshing.signal })
    .then((response) => response.json())
    .catch(() => ({}));
  for (const row of rows) {
    const state = states[String(row.dataset.order)];
    if (!state) continue;
    row.dataset.status = state.status;
    row.querySelector(".status")?.replaceChildren(state.status);
    row.querySelector(".due")?.replaceChildren(state.due);
  }
  applyFilter();
}

form.addEventListener("change", applyFilter);

ago.registerPageStateFunction([
  {
    name: "status",
    description: "Show only the orders that have this status",
    schema: { type: "string", enum: [...form.querySelectorAll("input")].map((choice) => choice.value) },
    get: () => filter.value,
    set: (status) => {
      filter.value = String(status);
      applyFilter();
    },
  },
]);

// Cards keep themselves up to date, but this table does not. An order may change in the middle of an answer, in one
// that is then cut off, with a press on a card, or in another tab.
ago.on("activity:recorded", refreshRows);
ago.on("toolCall:received", refreshRows);
ago.on("message:complete", refreshRows);
ago.on("message:stopped", refreshRows);
ago.on("message:error", refreshRows);
ago.on("conversation:changed", refreshRows);
addEventListener("focus", refreshRows);
addEventListener("online", refreshRows);
document.addEventListener("visibilitychange", () => document.hidden || refreshRows());
