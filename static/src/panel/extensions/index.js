/** Markdown's blocks of code, tables, task lists and reference links, with their look. */

import { Code, References, Table, addTaskBox, readAlignments } from "../../markdown/extensions.js";
import css from "../../markdown/extensions.css";
import { addStyles } from "../styles.js";

/** @param {import("../../markdown/view.js").Extensions} extensions Shared by every view. */
export function install(extensions) {
  addStyles(css);
  Object.assign(extensions, { Code, References, Table, addTaskBox, readAlignments });
}
