/**
 * Fetches a feature when the chat first needs it, and mounts it. If the fetch fails, the next change tries again.
 * @template Target
 * @param {import("./types.js").Context} context
 * @param {() => unknown} isNeeded
 * @param {() => Promise<import("./types.js").Feature<Target>>} load
 * @param {Target} target
 */
export function mountWhen({ chat, signal, mount }, isNeeded, load, target) {
  let isMounted = false;
  async function look() {
    if (isMounted || !isNeeded()) return;
    const feature = await load().catch(() => {});
    if (!feature || isMounted) return;
    isMounted = true;
    mount(feature, target);
  }
  signal.addEventListener(
    "abort",
    chat.subscribe(({ type }) => type === "text" || look()),
  );
  look();
}
