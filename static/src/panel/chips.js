/** The chips under a message: its files, and the sources of an answer. */

import { safeUrl } from "../markdown/links.js";
import css from "./chips.css";
import { h } from "./dom.js";
import { t } from "./strings.js";
import { addStyles } from "./styles.js";

addStyles(css);

/** A link, if the address is safe to follow. @type {(title: string, address?: string) => HTMLElement} */
function chip(title, address) {
  const href = address && safeUrl(address);
  const attributes = href ? { href, target: "_blank", rel: "noopener noreferrer" } : {};
  return h(href ? "a" : "span", "chip", { dir: "auto", title, ...attributes }, title);
}

/** @param {import("../core/types.js").Source[]} sources */
export const drawSources = (sources) => [
  h("span", "", {}, t("sources")),
  ...sources.map(({ title, url }) => chip(title, url)),
];

/** @type {(attachments: import("../core/types.js").Attachment[], context: import("./types.js").Context) => Node[]} */
export function drawAttachments(attachments, { options }) {
  return attachments.map((attachment) => {
    const element = chip(attachment.name, attachment.url);
    // Without the code for previews, the chip still names the file and links to it.
    import("../features/previews/index.js").then(
      ({ addPreview }) => addPreview(element, attachment, options.imageHosts ?? []),
      console.warn,
    );
    return element;
  });
}
