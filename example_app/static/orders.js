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

async function refreshStatuses() {
  // An earlier request could answer last, with older statuses.
  refreshing.abort();
  refreshing = new AbortController();
  const statuses = await fetch("/orders/statuses", { redirect: "error", signal: refreshing.signal })
    .then((response) => response.json())
    .catch(() => ({}));
  for (const row of rows) {
    const status = statuses[String(row.dataset.order)];
    const badge = /** @type {HTMLElement} */ (row.querySelector(".status"));
    if (status) row.dataset.status = badge.textContent = status;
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

// The agent may cancel an order on the server: in the middle of an answer, in one that is then cut off, or in another tab.
ago.on("toolCall:received", refreshStatuses);
ago.on("message:complete", refreshStatuses);
ago.on("message:stopped", refreshStatuses);
ago.on("message:error", refreshStatuses);
ago.on("conversation:changed", refreshStatuses);
addEventListener("focus", refreshStatuses);
addEventListener("online", refreshStatuses);
document.addEventListener("visibilitychange", () => document.hidden || refreshStatuses());
