/** Closing a span moves its text into a new element, which makes the browser drop a selection there. */

/** @param {Selection} selection */
const endsOf = ({ anchorNode, anchorOffset, focusNode, focusOffset }) =>
  /** @type {const} */ ([anchorNode, anchorOffset, focusNode, focusOffset]);

/**
 * @param {Node | null} node
 * @param {number} offset
 * @returns {node is Node}
 */
const exists = (node, offset) =>
  !!node?.isConnected && offset <= (node instanceof Text ? node : node.childNodes).length;

/**
 * If text in `container` is selected, returns a function that selects it again.
 * @param {Element} container
 */
export function keepSelection(container) {
  const root = /** @type {Document} */ (container.getRootNode());
  // Only Chromium hides a shadow root's selection from the window, and gives the root a method for it.
  const selection = root.getSelection?.() ?? getSelection();
  const before = selection && endsOf(selection);
  if (!selection || !before?.some((end) => end instanceof Text && container.contains(end))) return undefined;
  return () => {
    const [anchor, from, focus, to] = before;
    const moved = endsOf(selection).some((end, index) => end !== before[index]);
    if (moved && exists(anchor, from) && exists(focus, to)) selection.setBaseAndExtent(anchor, from, focus, to);
  };
}
