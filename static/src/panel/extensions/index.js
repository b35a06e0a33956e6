/** The Markdown that most answers do without, with its look. */

import {
  Code,
  References,
  Table,
  addTaskBox,
  keepSelection,
  readAlignments,
  showImage,
} from "../../markdown/extensions.js";
import css from "../../markdown/extensions.css";
import { addStyles } from "../styles.js";

/** @param {import("../../markdown/view.js").Extensions} extensions Shared by every view. */
export function install(extensions) {
  addStyles(css);
  Object.assign(extensions, { Code, References, Table, addTaskBox, keepSelection, readAlignments, showImage });
}
