/**
 * Makes what every part of one panel is drawn from.
 * @param {import("../core/types.js").Chat} chat
 * @param {import("../loader/types.js").Stage} stage
 * @param {AbortSignal} signal
 * @param {() => void} focusInput
 */
export function createContext(chat, stage, signal, focusInput) {
  /** @type {import("./types.js").Context} */
  const context = {
    chat,
    stage,
    options: stage.options,
    signal,
    focusInput,
    mount(feature, target) {
      // The panel may have gone while the feature was being fetched.
      if (signal.aborted) return;
      const mounted = feature.mount(context, target);
      signal.addEventListener("abort", () => mounted?.dispose());
    },
  };
  return context;
}
