// The first script of each page. It notes uncaught errors and breaches of the CSP where they outlast the page.
function note(problem) {
  sessionStorage.problems = `${sessionStorage.problems ?? ""}${problem}\n`;
}

addEventListener("error", (event) => note(event.message));
addEventListener("unhandledrejection", (event) => note(event.reason));
addEventListener("securitypolicyviolation", (event) => note(`${event.effectiveDirective} ${event.blockedURI}`));

/** The visible elements that match a selector and have this label or text, in the page and then in the chat. */
window.findAll = (selector, name = "") =>
  [document, document.querySelector("ago-chat")?.shadowRoot]
    .flatMap((root) => [...(root?.querySelectorAll(selector) ?? [])])
    .filter((element) => element.getClientRects().length || element.type === "file")
    .filter((element) =>
      (element.getAttribute("aria-label") ?? (element.labels?.[0] ?? element).textContent).includes(name),
    );
