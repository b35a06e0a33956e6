/** Watches the page's modal dialogs. Were the panel to stay modal once the last has gone, the page would take no clicks. */

/** The modal dialogs under `root`, with those in its shadow roots. @type {(root: ParentNode) => Element[]} */
function modalsIn(root) {
  const shadows = [...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => shadowRoot ?? []);
  return [...root.querySelectorAll(":modal"), ...shadows.flatMap(modalsIn)];
}

/**
 * A dialog that a closed shadow root hides is never seen to go.
 * @param {import("./types.js").Context} _
 * @param {() => void} onAllGone
 */
export function mount(_, onAllGone) {
  /** @type {Element | undefined} */
  let dialog;
  // It sees a dialog close, or leave the page without closing, as when a framework unmounts it.
  const observer = new MutationObserver(() => {
    if (!dialog?.matches(":modal")) watchNext();
    if (!dialog) onAllGone();
  });

  function watchNext() {
    observer.disconnect();
    dialog = modalsIn(document).find(
      (each) => /** @type {ShadowRoot} */ (each.parentNode).host?.localName !== "ago-chat",
    );
    // An observer does not look into shadow roots, so each one around the dialog is named.
    for (let root = dialog?.getRootNode(); root; root = /** @type {ShadowRoot} */ (root).host?.getRootNode()) {
      observer.observe(root, { subtree: true, childList: true, attributeFilter: ["open"] });
    }
  }

  watchNext();
  return { dispose: () => observer.disconnect() };
}
