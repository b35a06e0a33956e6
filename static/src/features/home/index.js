/** The start of an empty chat: questions to pick from, and the greeting that the tenant set up at AGO. */

import { API } from "../../core/net/http.js";
import { button, h, icon } from "../../panel/dom.js";
import { t as panelWords } from "../../panel/strings.js";
import { addStyles } from "../../panel/styles.js";
import css from "./home.css";
import { t } from "./strings.js";

/** @import { Context } from "../../panel/types.js" */

/** @typedef {{ label: string, message?: string, agent?: string }} Starter */

/**
 * @typedef {object} Home
 * @property {string} [title]
 * @property {string} [subtitle]
 * @property {Starter[]} starters
 * @property {Starter} [opener] Sent by itself, if the chat is empty when the visitor first sees it in a tab.
 */

/** The tab's note that the opener has had its one chance with this visitor. */
const OPENER_NOTE = "home:opener";
/** `ago.reset()` wipes the note, and must not send the opener again. */
let openerHadItsChance = false;

/** Options in a handwritten tag, and AGO's settings, may hold anything. @param {unknown} value */
const text = (value) => (typeof value === "string" ? value.trim() : "");

/** @param {unknown} value @returns {any[]} */
const list = (value) => [value].flat().filter(Boolean);

/** @type {(starters: unknown) => Starter[]} */
const fromOption = (starters) =>
  list(starters)
    .map((each) => ({ label: text(each.label ?? each), message: text(each.message), agent: text(each.agent) }))
    .filter(({ label }) => label);

/** @type {(starter: any) => Starter} */
const fromAgo = (starter) => ({
  label: text(starter?.description) || text(starter?.title),
  message: text(starter?.initial_message),
  agent: text(starter?.agent_id),
});

/** Each part that the tenant has set replaces the page's own. @type {(config: any, own: Home) => Home} */
function homeIn(config, own) {
  const page = config?.permissions?.[0]?.home_page ?? {};
  const starters = list(page.home_starters)
    .map(fromAgo)
    .filter(({ label }) => label);
  const opener = fromAgo(page.widget_starter);
  return {
    title: text(page.title),
    subtitle: text(page.subtitle),
    starters: starters.length ? starters : own.starters,
    opener: opener.message ? opener : undefined,
  };
}

/**
 * The page is the same for every visitor, so only the mount knows whether this one may name an agent. It checks the
 * agent in any request's query, and logs why it refuses one.
 * @type {(context: Context, starters: Starter[]) => Promise<Starter[]>}
 */
async function withoutRefused({ chat }, starters) {
  const agents = new Set(starters.map(({ agent }) => agent));
  const checks = list([...agents]).map((agent) =>
    chat.json(`${API}/config?${new URLSearchParams({ agent_id: agent })}`).catch((error) => {
      // A 404 is from a tenant without the route, so the mount has let the agent through. Anything else is no yes.
      if (error.statusCode !== 404) agents.delete(agent);
    }),
  );
  await Promise.all(checks);
  return starters.filter(({ agent }) => agents.has(agent));
}

/** @type {(context: Context, starter: Starter) => void} */
function send({ chat }, { label, message, agent }) {
  if (!chat.busy) chat.send(message || label, [], agent ? { agentId: agent } : {});
}

/** @type {(home: Home, greeting: Node[]) => Node[]} */
function headingOf({ title, subtitle }, greeting) {
  if (!title && !subtitle) return greeting;
  const lines = [h("p", "home-title", { dir: "auto" }, title || panelWords("empty"))];
  if (subtitle) lines.push(h("p", "home-subtitle", { dir: "auto" }, subtitle));
  return [h("div", "empty", {}, icon("chat"), ...lines)];
}

/** @type {(home: Home, greeting: Node[], context: Context) => Node[]} */
function draw(home, greeting, context) {
  const buttons = home.starters.map((starter) =>
    button("button starter", starter.label, () => {
      context.focusInput();
      send(context, starter);
    }),
  );
  const heading = headingOf(home, greeting);
  if (!buttons.length) return heading;
  return [...heading, h("div", "starters", { role: "group", ariaLabel: t("starters") }, ...buttons)];
}

/**
 * @param {Context} context
 * @param {HTMLElement} element Holds the page's own greeting. The panel hides what is added once the chat has begun.
 */
export function mount(context, element) {
  addStyles(css);
  const { chat, options, signal } = context;
  const greeting = [...element.childNodes];
  const own = fromOption(options.starters);
  const forAnyone = { starters: own.filter(({ agent }) => !agent) };
  const show = (/** @type {Home} */ home) => element.replaceChildren(...draw(home, greeting, context));
  show(forAnyone);
  if (!options.home && !own.some(({ agent }) => agent)) return undefined;

  const isOnShow = () => chat.phase === "ready" && (chat.open || options.placement === "inline");
  /** Whose home is drawn. AGO's settings may differ from one visitor to the next. @type {string | undefined} */
  let viewer;

  async function update() {
    if (viewer && viewer !== chat.session?.viewer) {
      viewer = undefined;
      show(forAnyone);
    }
    if (viewer || !chat.session || !isOnShow()) return;
    const asked = (viewer = chat.session.viewer);
    const [config, starters] = await Promise.all([
      // If the settings cannot be read, the page's own greeting stands.
      options.home && chat.config().catch(() => {}),
      withoutRefused(context, own),
    ]);
    if (viewer !== asked || signal.aborted) return;
    const home = homeIn(config, { starters });
    show(home);

    const untouched = !chat.conversationId && !chat.messages.length && !chat.earlier.length && !chat.draft;
    if (!home.opener) return;
    const isFirstChance = !openerHadItsChance && !chat.recall(OPENER_NOTE);
    openerHadItsChance = true;
    chat.remember(OPENER_NOTE, true);
    if (isFirstChance && untouched && !chat.files.length && isOnShow()) send(context, home.opener);
  }

  update();
  return { dispose: chat.subscribe(update) };
}
