import { h, iconButton } from "../dom.js";
import { addStyles } from "../styles.js";
import { inUnits } from "./checks.js";
import css from "./files.css";
import { t } from "./strings.js";

/**
 * A picked file in a list, with a button that removes it.
 * @type {(file: File, onRemove: () => void) => HTMLElement}
 */
export function fileChip({ name, size }, onRemove) {
  addStyles(css);
  const remove = iconButton("close", "remove-file", t("removeFile", { name }), onRemove);
  return h("li", "file", {}, h("span", "", { dir: "auto" }, name), h("span", "hint", {}, inUnits(size)), remove);
}
