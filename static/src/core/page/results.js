/** The size of what a browser function returns. */

export const MAX_RESULT_BYTES = 50_000;
/** Browsers refuse a larger request that is to outlive its page. */
export const KEEPALIVE_BYTES = 30_000;
const PREVIEW_CHARACTERS = 2000;

/** @param {unknown} value */
export const byteSize = (value) => new TextEncoder().encode(JSON.stringify(value)).length;

/** A result that is too large becomes a preview that fits. @param {unknown} result @param {number} maxBytes */
export function capped(result, maxBytes) {
  const originalBytes = byteSize(result);
  if (originalBytes <= maxBytes) return result;
  const hint = "The result was too large. Ask for less.";
  const preview = JSON.stringify(result).slice(0, PREVIEW_CHARACTERS);
  const cut = { truncated: true, originalBytes, maxBytes, hint, preview };
  while (cut.preview && byteSize(cut) > maxBytes) cut.preview = cut.preview.slice(0, cut.preview.length >> 1);
  // Half of an emoji is not text that AGO can store.
  cut.preview = cut.preview.replace(/[\ud800-\udbff]$/, "");
  return cut;
}
