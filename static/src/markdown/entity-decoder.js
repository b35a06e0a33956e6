/** Entities such as `&amp;`. HTML's table of names is larger than the renderer, so it loads when first needed. */

/** @import { Inline } from "./inline.js" */

const RARE_ENTITY = /&(?!(amp|lt|gt|quot|apos|nbsp);)[a-z]\w{1,30};/i;
const MAX_ENTITY_LENGTH = 33;

/** @type {Record<string, string>} */
const COMMON_ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0" };
let entities = COMMON_ENTITIES;
/** Enough of each text's end to hold an entity that was cut in two. @type {WeakMap<Inline, string>} */
const recent = new WeakMap();
/** @type {WeakSet<Inline>} */
const waiting = new WeakSet();

/** Returns nothing for what is no entity. @param {string} written With its `&` and `;`. */
export function decodeEntity(written) {
  const name = written.slice(1, -1);
  if (!/^#(\d{1,7}|x[\da-f]{1,6})$/i.test(name)) return Object.hasOwn(entities, name) ? entities[name] : undefined;
  const code = Number(`0${name.slice(1)}`);
  const isCharacter = code && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return isCharacter ? String.fromCodePoint(code) : "\ufffd";
}

/**
 * If new text needs names that are not known yet, fetches them and draws again. After a failure they stay as written.
 * @param {Inline} inline @param {string} text
 */
export function fetchEntitiesFor(inline, text) {
  if (entities !== COMMON_ENTITIES || waiting.has(inline)) return;
  const latest = (recent.get(inline) ?? "") + text;
  recent.set(inline, latest.slice(-MAX_ENTITY_LENGTH));
  if (!RARE_ENTITY.test(latest)) return;
  waiting.add(inline);
  import("./entities.js").then(({ ENTITIES }) => {
    entities = ENTITIES;
    inline.redraw();
  }, console.warn);
}
