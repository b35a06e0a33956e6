/** `/widget.js`: all that a page with the chat closed pays for. It runs once for each tag, and makes one widget. */

import { importFile } from "./files.js";
import { createLauncher } from "./launcher.js";
import { baseLanguage, readOptions } from "./options.js";
import { ENGLISH, TRANSLATIONS } from "./strings.js";

const page = /** @type {any} */ (window);
const VENDOR_IDENTITY = ["email", "jwt", "authToken", "permission", "getJwt", "getAuthToken"];

function warnOfIdentity() {
  console.warn("AGO: identity from the page is ignored. Use Ago(identify=...).");
}

/** @param {HTMLScriptElement} tag */
function settingsOf(tag) {
  const options = readOptions(tag, page.AGO ?? {}, page[Symbol.for("ago.adjust")]);
  return { options, words: { ...ENGLISH, ...TRANSLATIONS[baseLanguage(options)], ...options.strings } };
}

/** @param {() => void} draw */
function whenThereIsABody(draw) {
  if (document.body) draw();
  else document.addEventListener("DOMContentLoaded", draw);
}

/**
 * Returns the function that hands the widget a newer tag.
 * @param {HTMLScriptElement} firstTag
 */
function createWidget(firstTag) {
  const address = firstTag.src.split("?")[0];
  const settings = /** @type {ReturnType<typeof settingsOf>} */ ({});
  const { wrapper, draw } = createLauncher(address, settings);
  const findTags = () => [...document.scripts].filter(({ src }) => src.startsWith(address));
  /** A page that was swapped in may have none. @type {HTMLScriptElement | undefined} */
  let tag = firstTag;

  function publishOptions() {
    // A page without the tag keeps only the agent, so that the conversation goes on.
    const { agent, language } = settings.options ?? {};
    Object.assign(settings, tag ? settingsOf(tag) : { options: { agent, language, hidden: true } });
    page[Symbol.for("ago.options")] = settings.options;
    document.dispatchEvent(new Event("ago:options"));
  }

  function refresh() {
    publishOptions();
    whenThereIsABody(() => draw(tag));
  }

  page.sendJwtToAGO = page.sendAuthTokenToAGO = warnOfIdentity;
  page.sendMetadataToAGO = (/** @type {object} */ metadata) => {
    (page.AGO ??= {}).metadata = metadata;
    publishOptions();
  };
  if (VENDOR_IDENTITY.some((key) => page.AGO?.[key])) warnOfIdentity();

  // A page swap takes the widget with it. It comes back if the new page has a tag too.
  new MutationObserver(() => {
    if (wrapper.isConnected || !document.body) return;
    const before = tag;
    tag = findTags().pop();
    if (tag || before) refresh();
  }).observe(document, { childList: true, subtree: true });
  // Turbo keeps every script that it has seen in the head. In the body, a tag leaves with its page.
  document.addEventListener("turbo:visit", () =>
    document.body.append(...findTags().filter((each) => document.head.contains(each) && !each.dataset.turboTrack)),
  );
  document.addEventListener("ago:adjust", refresh);

  // This page load may follow a sign-out, so other tabs check who is here.
  const tabs = new BroadcastChannel("ago");
  tabs.postMessage(0);
  tabs.close();
  return (/** @type {HTMLScriptElement} */ newest) => {
    // A script that was slow to load may run after its page has gone.
    if (newest.isConnected) tag = newest;
    refresh();
  };
}

// A module has no current script, but a stack names its address.
const ownTag = /** @type {HTMLScriptElement} */ (
  document.currentScript ?? [...document.scripts].filter(({ src }) => src && Error().stack?.includes(src)).pop()
);
// The first of these came with Safari 16.4, the second with Chrome 111, and the third with Firefox 115.
if (document.adoptedStyleSheets && CSS.supports("color", "lab(0 0 0)") && "toSorted" in []) {
  (page[Symbol.for("ago.widget")] ??= createWidget(ownTag))(ownTag);
} else {
  whenThereIsABody(async () => (await importFile(ownTag.src, "old-browser.js")).explainOldBrowser(settingsOf(ownTag)));
}
