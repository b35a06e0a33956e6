/**
 * Make an element. ARIA goes in the attributes, because Firefox 115 has no properties for it.
 * @param {string} name
 * @param {object} [properties]
 * @param {Record<string, string>} [attributes]
 */
export function create(name, properties, attributes = {}) {
  const element = Object.assign(document.createElement(name), properties);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}
