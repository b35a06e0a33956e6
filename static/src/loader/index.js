// The loader: all that a page with the chat closed pays for. It draws the launcher and fetches the panel on intent.
(() => {
  const page = /** @type {any} */ (window);
  // A module has no current script, but a stack names its address.
  let tag = /** @type {HTMLScriptElement} */ (
    document.currentScript ?? [...document.scripts].findLast(({ src }) => src && Error().stack?.includes(src))
  );
  const running = Symbol.for("ago.widget");
  if (page[running]) return page[running](tag);

  const address = tag.src.split("?")[0];
  const STORED = "ago:v1:chat";
  const CSS_TEXT = `
#ago-wrapper,#ago-wrapper>:not(ago-chat),#ago-prompt>*,#ago-chat-button>*{all:initial;box-sizing:border-box}
#ago-wrapper{display:contents;--fill:var(--ago-button,#3b4fd8);--gap:var(--ago-offset,20px)}
#ago-wrapper>:is(button,div){position:fixed;z-index:var(--ago-z-index,2147483000);inset-inline-end:var(--gap);color-scheme:var(--scheme);box-shadow:0 4px 20px #0004}
#ago-wrapper[data-placement=left]>:is(button,div){left:var(--gap);right:auto}
#ago-wrapper[data-placement=right]>:is(button,div){left:auto;right:var(--gap)}
#ago-wrapper>button{bottom:var(--gap);display:grid;place-items:center;width:56px;height:56px;border:1px solid #0000;border-radius:50%;background:var(--fill);color:lch(from var(--fill) clamp(0,(49.5 - l)*999,100) 0 0);cursor:pointer;transition:scale .15s}
#ago-wrapper>button:hover{scale:1.06}
#ago-wrapper>button>*{width:28px;height:28px;object-fit:contain;color:inherit;pointer-events:none}
#ago-wrapper>button>span{forced-color-adjust:none;background:currentColor;clip-path:path("M8 3h12a6 6 0 0 1 6 6v7a6 6 0 0 1-6 6h-7l-6 5v-5a6 6 0 0 1-5-6V9a6 6 0 0 1 6-6zM8 9v2h12V9zm0 5v2h8v-2z")}
#ago-wrapper>button:not(.closed)>span{clip-path:path("M5 11l2-2 7 7 7-7 2 2-9 9z")}
#ago-wrapper>div{bottom:calc(var(--gap) + 68px);display:flex;max-width:280px;border-radius:14px;background:light-dark(#fff,#262930);color:light-dark(#1a1c22,#f1f2f4);font:14px/1.4 var(--ago-font-family,system-ui,sans-serif)}
#ago-wrapper>div>*{padding:12px 14px;color:inherit;font:inherit;cursor:pointer;unicode-bidi:plaintext}
#ago-wrapper>div>*+*{padding-inline:6px 14px;align-self:start}
#ago-wrapper button:focus-visible{outline:2px solid #fff;box-shadow:0 0 0 4px #000}
#ago-wrapper>[hidden]{display:none}
body.ago-chat-open{overflow:hidden}
@media print{#ago-wrapper>:is(button,div){display:none}}`;
  const TEXTS = {
    en: { launcher: "Chat", dismiss: "Dismiss", loadFailed: "The chat could not load. Please try again." },
    fr: { launcher: "Discussion", dismiss: "Fermer", loadFailed: "Chargement impossible. Veuillez réessayer." },
  };

  /** @type {(name: string, properties?: object) => HTMLElement} */
  const create = (name, properties) => Object.assign(document.createElement(name), properties);
  const sheet = new CSSStyleSheet();
  const wrapper = create("div", { id: "ago-wrapper" });
  const launcher = create("button", { id: "ago-chat-button", className: "closed", ariaExpanded: "false" });
  const teaser = create("div", { id: "ago-prompt" });
  /** @type {import("../panel/types.js").Options} */
  let options;
  /** @type {Promise<typeof import("../panel/index.js")> | undefined} */
  let panel;
  let failures = 0;
  let wanted = false;
  let teased = false;

  function noteIdentity() {
    console.warn("AGO: identity from the page is ignored. It now comes from the server: Ago(identify=...).");
  }

  function readOptions() {
    const vendor = page.AGO ?? {};
    const { title, prompt, icon, colors } = vendor;
    /** @type {any} */
    const read = { title, prompt, icon, colors, agent: vendor.agent ?? vendor.defaultAgent, ...tag.dataset };
    for (const name of ["colors", "strings", "allowFiles", "imageHosts", "routes", "pageContext", "metadata"]) {
      try {
        if (name in tag.dataset) read[name] = JSON.parse(read[name] || "true");
      } catch {
        console.warn(`AGO: the option ${name} is not JSON, and is ignored.`);
        delete read[name];
      }
    }
    for (const name of ["theme", "placement"]) read[name] = read[name]?.trim().toLowerCase();
    if (vendor.metadata) read.metadata = { ...read.metadata, ...vendor.metadata };
    read.language = (read.language || document.documentElement.lang || "en").trim().replace("_", "-");
    read.strings = { ...TEXTS[/^fr\b/i.test(read.language) ? "fr" : "en"], ...read.strings };
    options = page[Symbol.for("ago.options")] = read;
    document.dispatchEvent(new Event("ago:options"));
  }

  // A tab has a record once the visitor has opened the chat or waved the teaser away.
  function stored(create = false) {
    try {
      return JSON.parse(create ? (sessionStorage[STORED] ??= "{}") : sessionStorage[STORED]);
    } catch {
      return null;
    }
  }

  function tease(/** @type {HTMLElement} */ content) {
    const close = create("button", { id: "ago-prompt-close", ariaLabel: options.strings.dismiss, textContent: "✕" });
    close.onclick = () => {
      stored(true);
      teaser.remove();
      launcher.focus();
    };
    teaser.replaceChildren(content, close);
    launcher.before(teaser);
  }

  function load() {
    // A browser remembers a failed import by its address.
    const folder = new URL(`static/__VERSION__${failures ? `-${failures}` : ""}/`, address);
    const files = ["panel-index.js", "panel.js", "core.js"];
    return (panel ??= Promise.all(files.map((file) => import(folder + file)))
      .then(([entry]) => entry)
      .catch((error) => {
        panel = undefined;
        failures++;
        throw error;
      }));
  }

  async function show(/** @type {string} */ action = "") {
    wanted = true;
    teaser.remove();
    try {
      await (await load()).mount({ options, wrapper, launcher }, action);
    } catch (error) {
      console.error(error);
      tease(create("span", { role: "alert", textContent: options.strings.loadFailed }));
    }
  }

  function draw() {
    const inline = options.placement === "inline";
    // Turbo and htmx restore pages from copies, which hold a dead copy of the widget.
    for (const other of document.querySelectorAll("#ago-wrapper")) if (other !== wrapper) other.remove();
    if (inline && document.body.contains(tag)) tag.after(wrapper);
    else if (wrapper.parentNode !== document.body) document.body.append(wrapper);
    wrapper.dataset.placement = options.placement;
    if (/^(ar|fa|he|ur)\b/i.test(options.language)) wrapper.dir = "rtl";
    else wrapper.removeAttribute("dir");

    sheet.replaceSync(`:where(#ago-wrapper,ago-chat){}${CSS_TEXT}`);
    const { style } = /** @type {CSSStyleRule} */ (sheet.cssRules[0]);
    style.setProperty("--scheme", options.theme?.match(/light|dark/)?.[0] ?? "light dark");
    for (const [name, color] of Object.entries(options.colors ?? {})) {
      if (CSS.supports("color", color))
        style.setProperty(`--ago-${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`, color);
    }
    launcher.hidden = inline;
    launcher.ariaLabel = options.strings.launcher;
    launcher.replaceChildren(options.icon ? create("img", { src: options.icon, alt: "" }) : create("span"));

    if (wanted || inline || stored()?.open || stored()?.turn || page[Symbol.for("ago.chat")]?.open) return show();
    teaser.remove();
    setTimeout(() => {
      if (!options.prompt || wanted || teased || stored()) return;
      teased = true;
      tease(create("button", { textContent: options.prompt, onclick: () => show("toggle") }));
    }, 1000);
  }

  function run(/** @type {HTMLScriptElement} */ newest) {
    tag = newest;
    readOptions();
    if (document.body) draw();
    else document.addEventListener("DOMContentLoaded", draw);
  }

  page[running] = run;
  page.sendJwtToAGO = page.sendAuthTokenToAGO = noteIdentity;
  page.sendMetadataToAGO = (/** @type {object} */ metadata) => {
    (page.AGO ??= {}).metadata = metadata;
    readOptions();
  };
  if (["email", "jwt", "authToken", "permission", "getJwt", "getAuthToken"].some((key) => page.AGO?.[key]))
    noteIdentity();

  wrapper.append(launcher);
  launcher.onclick = () => show("toggle");
  launcher.onpointerenter = launcher.onfocus = () => load().catch(() => {});
  document.addEventListener("ago:open", () => show("open"));
  document.adoptedStyleSheets.push(sheet);
  // A page swap takes the widget with it. It comes back if the new page has a tag too.
  new MutationObserver(() => {
    const newest = !wrapper.isConnected && [...document.scripts].findLast(({ src }) => src.startsWith(address));
    if (newest && document.body) run(newest);
  }).observe(document, { childList: true, subtree: true });
  run(tag);
})();
