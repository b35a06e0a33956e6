/** `lookUpOrder` and `look_up_order` both read "Look up order". */
export function inWords(name = "") {
  const spaced = name.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[_-]+/g, " ");
  return spaced
    .trim()
    .toLowerCase()
    .replace(/./, (first) => first.toUpperCase());
}
