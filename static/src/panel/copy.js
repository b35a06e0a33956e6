import { announce } from "./announcer.js";
import { icon, iconButton } from "./dom.js";
import { t } from "./strings.js";

/**
 * A button that puts text on the clipboard, and shows that it has.
 * @type {(label: string, read: () => string) => HTMLButtonElement}
 */
export function copyButton(label, read) {
  const element = iconButton("copy", "copy", label, async () => {
    try {
      await navigator.clipboard.writeText(read());
    } catch {
      // Plain HTTP has no clipboard API.
      const fallback = await import("./copy-by-selection.js").catch(() => {});
      if (!fallback?.copyBySelection(read(), element)) return;
    }
    announce(t("copied"));
    element.replaceChildren(icon("check"));
    setTimeout(() => element.replaceChildren(icon("copy")), 1500);
  });
  return element;
}
