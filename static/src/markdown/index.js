/** Markdown drawn as it arrives. However the text is cut into pieces, the finished result is the same. */

export { MarkdownView } from "./view.js";
