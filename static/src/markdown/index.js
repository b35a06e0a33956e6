/** Markdown drawn as it arrives. However the text is cut into pieces, the finished result is the same. */

export { safeUrl } from "./links.js";
export { MarkdownView } from "./view.js";
