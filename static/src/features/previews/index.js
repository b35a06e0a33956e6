/** Gives the chips of a message's files their pictures, or else their sizes. */

import { isOnImageHost } from "../../markdown/images.js";
import { safeUrl } from "../../markdown/links.js";
import { h } from "../../panel/dom.js";
import { inUnits } from "../../panel/files/checks.js";
import { addStyles } from "../../panel/styles.js";
import css from "./previews.css";

/** @import { Attachment } from "../../core/types.js" */

/** Never SVG, which is a document that can hold scripts. */
const OWN_IMAGE = /^image\/(jpeg|png|gif|webp)$/;
/** The longer side of a drawn picture, in pixels. That is enough for a screen of double density. */
const MAX_SIDE = 480;

/**
 * A picture that cannot be shown, such as one whose address has expired, leaves the chip as it is.
 * @type {(chip: HTMLElement, attachment: Attachment, imageHosts: string[]) => Promise<void>}
 */
export async function addPreview(chip, attachment, imageHosts) {
  addStyles(css);
  const { file, fileSize = file?.size } = attachment;
  if (typeof fileSize === "number") {
    chip.dataset.size = inUnits(fileSize);
    // A long name is cut on its own, so that the size stays in view.
    chip.replaceChildren(h("span", "", {}, ...chip.childNodes));
  }
  const picture = await (file ? drawn(file) : fetched(attachment, imageHosts)).catch(() => undefined);
  if (!picture) return;
  chip.classList.add("pictured");
  chip.replaceChildren(picture);
}

/**
 * On a canvas, because a strict `img-src` policy refuses the `blob:` address that an `<img>` would need.
 * @param {File} file
 */
async function drawn(file) {
  if (!OWN_IMAGE.test(file.type)) return undefined;
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, MAX_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = h("canvas", "preview", { width, height, role: "img", ariaLabel: file.name });
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return canvas;
}

/** @type {(attachment: Attachment, imageHosts: string[]) => Promise<HTMLElement | undefined>} */
async function fetched({ name, url = "", contentType = "", isSafeImage }, imageHosts) {
  // A relative address is AGO's, and here it would name a page of the host site.
  const href = /^https?:\/\//i.test(url) && safeUrl(url);
  if (!isSafeImage || !contentType.startsWith("image/") || !href || !isOnImageHost(href, imageHosts)) return undefined;
  const image = h("img", "preview", { alt: name, referrerPolicy: "no-referrer", src: href });
  await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject }));
  return image;
}
