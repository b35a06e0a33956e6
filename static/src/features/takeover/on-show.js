/** Whether the visitor can see the chat. @param {import("../../core/parts.js").Needs<"browser" | "page" | "store">} parts */
export const isOnShow = ({ browser: { document }, page: { options }, store }) =>
  !(document.hidden || options.hidden) &&
  (options.placement === "inline" ? Boolean(document.querySelector("ago-chat")) : store.state.open);
