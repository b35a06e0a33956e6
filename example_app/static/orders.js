// The orders page: its filter, which the visitor and the agent both work.

import { ago } from "/ago/client.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("#filter"));
const filter = /** @type {RadioNodeList} */ (form.elements.namedItem("status"));
const rows = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-order]"));

function applyFilter() {
  for (const row of rows) row.hidden = filter.value !== "all" && filter.value !== row.dataset.status;
  history.replaceState(null, "", `?status=${filter.value}`);
}

async function refreshStatuses() {
  const response = await fetch("/orders/statuses", { redirect: "manual" });
  if (!response.ok) return;
  const statuses = await response.json();
  for (const row of rows) {
    const badge = /** @type {HTMLElement} */ (row.querySelector(".status"));
    row.dataset.status = badge.textContent = statuses[String(row.dataset.order)];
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

// The agent may have cancelled an order on the server.
ago.on("message:complete", refreshStatuses);
