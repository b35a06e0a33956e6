/** Code within a line, between two equal runs of backticks. */

/**
 * The span that `marker` opens. If nothing closes it, it has no `code`.
 * @param {string} marker
 * @param {string} rest The text after the marker.
 * @returns {{ written: string, mayGrow: boolean, code?: string }} `written` is without the markers.
 */
export function readCodeSpan(marker, rest) {
  const end = rest.search(new RegExp(`(?<!\`)${marker}(?!\`)`));
  if (end < 0) return { written: rest, mayGrow: true };
  const written = rest.slice(0, end);
  const line = written.replaceAll("\n", " ");
  const code = line.trim() ? line.replace(/^ ([^]*) $/, "$1") : line;
  return { written, mayGrow: end + marker.length === rest.length, code };
}
