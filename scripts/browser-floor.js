/**
 * The oldest browsers that the widget supports, from `browserslist` in package.json, and what they lack.
 *
 * eslint-plugin-compat knows globals, but few of their members: it passes `AbortSignal.any`. So the members are looked
 * up here, in MDN's data.
 */

import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

/** As in `["safari", "16.4"]`. */
export const FLOOR = require("../package.json").browserslist.map((entry) =>
  entry.replace("ios_saf", "safari_ios").split(" "),
);

/** The types whose instances the widget handles. */
const COMMON =
  /^(Array|ArrayBuffer|String|Promise|Map|Set|RegExp|Blob|Response|Request|URL|URLSearchParams|AbortSignal|Node|Document|ShadowRoot|Element|HTML(Dialog|Input|TextArea|Select)?Element|Selection|ReadableStream)$/;

function isSupported({ __compat: { support } }) {
  return FLOOR.every(([browser, version]) =>
    [support[browser]].flat().some(({ version_added: added, flags, prefix }) => {
      return added && !flags && !prefix && parseFloat(String(added).replace("≤", "")) <= parseFloat(version);
    }),
  );
}

/** Entries for ESLint's `no-restricted-properties`. */
export function missingMembers() {
  const { api, javascript } = require("@mdn/browser-compat-data");
  const members = Object.entries({ ...api, ...javascript.builtins }).flatMap(([type, features]) =>
    Object.entries(features)
      .filter(([name, feature]) => /^[a-z][a-zA-Z]*(_static)?$/.test(name) && feature.__compat)
      .map(([name, feature]) => ({ type, property: name.replace("_static", ""), supported: isSupported(feature) })),
  );
  // A linter cannot tell an instance's type, so a name that any type has had for long enough is let through.
  const oldNames = new Set(members.filter(({ supported }) => supported).map(({ property }) => property));
  // Firefox 115's elements have no `role`, but every message has one.
  oldNames.add("role");
  const message = "The oldest supported browsers lack it.";
  const entries = members
    .filter(({ supported }) => !supported)
    .map(({ type, property }) =>
      COMMON.test(type) && !oldNames.has(property) ? { property, message } : { object: type, property, message },
    );
  // ESLint refuses an entry that is there twice.
  return [...new Map(entries.map((entry) => [`${entry.object}.${entry.property}`, entry])).values()];
}
