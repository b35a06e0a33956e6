/** The Markdown that plain text does without, with its look. */

import css from "../../markdown/extensions.css";
import { addStyles } from "../styles.js";

export * from "../../markdown/extensions.js";

addStyles(css);
