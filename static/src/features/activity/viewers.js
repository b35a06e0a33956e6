/** Tells a feature when what it has gathered is another visitor's. */

/**
 * Calls back with each new viewer, and with the one before, which is empty the first time. Returns the way to stop.
 * @param {import("../../core/types.js").Chat} chat
 * @param {(viewer: string, before: string) => void} onChange
 */
export function followViewer(chat, onChange) {
  let known = "";
  function check() {
    const before = known;
    known = chat.session?.viewer ?? known;
    if (known !== before) onChange(known, before);
  }
  check();
  return chat.subscribe(check);
}
