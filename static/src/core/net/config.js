/** Reads `/config` once for each viewer and language, and again after a failure. */

import { API } from "./http.js";

const LANGUAGES_AT_AGO = /^(en|fr|de|es|it|pt)\b/;

/** @param {import("../parts.js").Needs<"api" | "page" | "store">} parts */
export function configReader({ api, page, store }) {
  /** @type {Map<string, Promise<any>>} */
  const replies = new Map();
  return () => {
    const language = page.options.language?.toLowerCase().match(LANGUAGES_AT_AGO)?.[0] ?? "en";
    const key = store.state.lastViewer + language;
    const reply = replies.get(key) ?? api.json(`${API}/config?ticket_form_i18n=1&language=${language}`);
    replies.set(key, reply);
    reply.catch(() => replies.delete(key));
    return reply;
  };
}
