/**
 * The launcher shows what waits in a closed panel. The code for that is fetched when something first does.
 * @param {import("../types.js").Context} context
 */
export function watchForNews({ chat, stage, signal, mount }) {
  let isMounted = false;
  const stop = chat.subscribe(async ({ type }) => {
    if (isMounted || type === "text" || chat.open || !(chat.unread || chat.question)) return;
    // If this fails, the next change tries again.
    const attention = await import("./index.js").catch(() => {});
    if (!attention || isMounted) return;
    isMounted = true;
    mount(attention, stage);
  });
  signal.addEventListener("abort", stop);
}
