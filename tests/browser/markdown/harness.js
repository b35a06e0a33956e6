import { Marked } from "/npm/marked/lib/marked.esm.js";
import * as extensions from "/static/markdown/extensions.js";
import { MarkdownView } from "/static/markdown/index.js";
import { safeUrl } from "/static/markdown/links.js";
import { needsExtensions } from "/static/markdown/needs.js";

const shadow = document.querySelector("#host").attachShadow({ mode: "open" });
const referencePolicy = trustedTypes.createPolicy("reference", { createHTML: (html) => html });
// Raw HTML and link definitions are text to us, so the reference is told not to look for them.
const reference = new Marked({ gfm: true, breaks: true, tokenizer: { html() {}, tag() {}, def() {} } });

/** A new view in a shadow root, as in the panel. Sets the globals `view` and `box`. */
function show(options) {
  const box = document.createElement("div");
  shadow.replaceChildren(box);
  return Object.assign(window, { box, view: new MarkdownView(box, { extensions, ...options }) }).view;
}

function render(pieces, options, box = document.createElement("div")) {
  const view = new MarkdownView(box, { extensions, ...options });
  for (const piece of pieces) view.append(piece);
  view.finish();
  return box;
}

const BLOCKS = /^(p|h\d|ul|ol|li|blockquote|pre|hr|table|thead|tbody|tr)$/;

/** What a reader gets from a tree, without wrappers, spacing or the attributes that only we set. */
function outline(node) {
  if (node instanceof Text) return JSON.stringify(node.data.replace(/\s+/g, " ")).slice(1, -1).replaceAll("<", "&lt;");
  const tag = node.localName;
  if (tag === "pre")
    return `¶<pre ${node.firstChild.className}>${JSON.stringify(node.textContent.replace(/\n+$/, ""))}¶`;
  const inner = [...node.childNodes].map(outline).join("");
  if (["div", "label", "span"].includes(tag)) return inner;
  if (tag === "p") return `¶${inner}¶`;
  const facts = ["href", "src", "alt", "title", "start", "align", "checked"]
    .filter((name) => node.hasAttribute(name))
    .map((name) => ` ${name}=${/href|src/.test(name) ? absolute(node.getAttribute(name)) : node.getAttribute(name)}`);
  const element = `<${tag}${facts.join("")}>`;
  if (["br", "img", "input"].includes(tag)) return element;
  return BLOCKS.test(tag) || /^t[hd]$/.test(tag) ? `¶${element}¶${inner}¶</${tag}>¶` : `${element}${inner}</${tag}>`;
}

const absolute = (address) => decodeURI(new URL(address, location.href).href);
const tidy = (node) =>
  outline(node)
    .replace(/[ ¶]*¶[ ¶]*/g, "¶")
    .replace(/ *<br> */g, "<br>")
    .replace(/ +/g, " ");

function expected(text) {
  const html = referencePolicy.createHTML(reference.parse(text));
  const box = new DOMParser().parseFromString(html, "text/html").body;
  const wrapper = box.ownerDocument.createElement("div");
  wrapper.append(...box.childNodes);
  return tidy(wrapper);
}

function markup(box) {
  return new XMLSerializer().serializeToString(box).replace(/^<div[^>]*>|<\/div>$| part="[\w-]+"/g, "");
}

/** Each document that we draw unlike the reference. */
function disagreements(documents) {
  return documents
    .map((text) => ({ text, ours: tidy(render([text], { imageHosts: [location.host] })), reference: expected(text) }))
    .filter(({ ours, reference }) => ours !== reference);
}

/** Each list of pieces that ends up unlike its text drawn whole. */
function changedByCutting(cutDocuments) {
  const options = { imageHosts: [location.host] };
  return cutDocuments
    .map((pieces) => ({
      pieces,
      cut: markup(render(pieces, options)),
      whole: markup(render([pieces.join("")], options)),
    }))
    .filter(({ cut, whole }) => cut !== whole);
}

/** Each text that is drawn otherwise if the extensions come only with the first character that needs them. */
function changedByWaiting(texts) {
  return texts.filter((text) => {
    const box = document.createElement("div");
    const late = {};
    const view = new MarkdownView(box, { extensions: late });
    for (let index = 0; index < text.length; index++) {
      if (needsExtensions(text, index, index + 1)) Object.assign(late, extensions);
      view.append(text[index]);
    }
    view.finish();
    return markup(box) !== markup(render([text]));
  });
}

Object.assign(window, {
  MarkdownView,
  safeUrl,
  shadow,
  show,
  render,
  markup,
  disagreements,
  changedByCutting,
  changedByWaiting,
});
