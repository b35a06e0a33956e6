/** `/widget.js`: all that a page with the chat closed pays for. It runs once for each tag, and makes one widget. */

import { importFile } from "./files.js";
import { createLauncher } from "./launcher.js";
import { baseLanguage, readOptions } from "./options.js";
import { ENGLISH, TRANSLATIONS } from "./strings.js";

const page = /** @type {any} */ (window);
const VENDOR_IDENTITY = ["email", "jwt", "authToken", "permission", "getJwt", "getAuthToken"];

function warnOfIdentity() {
  console.warn("AGO: identity from the page is ignored. It now comes from the server: Ago(identify=...).");
}

/** @param {HTMLScriptElement} tag */
function settingsOf(tag) {
  const options = readOptions(tag, page.AGO ?? {});
  return { options, words: { ...ENGLISH, ...TRANSLATIONS[baseLanguage(options)], ...options.strings } };
}

/** @param {() => void} draw */
function whenThereIsABody(draw) {
  if (document.body) draw();
  else document.addEventListener("DOMContentLoaded", draw);
}

/**
 * Returns the function that hands the widget a newer tag.
 * @param {HTMLScriptElement} tag
 */
function createWidget(tag) {
  const address = tag.src.split("?")[0];
  const settings = /** @type {ReturnType<typeof settingsOf>} */ ({});
  const { wrapper, draw } = createLauncher(address, settings);

  function publishOptions() {
    Object.assign(settings, settingsOf(tag));
    page[Symbol.for("ago.options")] = settings.options;
    document.dispatchEvent(new Event("ago:options"));
  }

  /** @param {HTMLScriptElement} newest */
  function run(newest) {
    tag = newest;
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
    const newest = !wrapper.isConnected && [...document.scripts].findLast(({ src }) => src.startsWith(address));
    if (newest && document.body) run(newest);
  }).observe(document, { childList: true, subtree: true });

  // This page load may follow a sign-out, so other tabs check who is here.
  const tabs = new BroadcastChannel("ago");
  tabs.postMessage(0);
  tabs.close();
  return run;
}

// A module has no current script, but a stack names its address.
const ownTag = /** @type {HTMLScriptElement} */ (
  document.currentScript ?? [...document.scripts].filter(({ src }) => src && Error().stack?.includes(src)).pop()
);
// The first of these came with Safari 16.4, the second with Chrome 111, and the third with Firefox 115.
if ("adoptedStyleSheets" in document && CSS.supports("color", "color-mix(in srgb,red,red)") && "toSorted" in []) {
  (page[Symbol.for("ago.widget")] ??= createWidget(ownTag))(ownTag);
} else {
  whenThereIsABody(async () => (await importFile(ownTag.src, "old-browser.js")).explainOldBrowser(settingsOf(ownTag)));
}
