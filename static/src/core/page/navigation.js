/** The `navigateToPage` function, and the context that tells the agent which page the visitor is on. */

/** @import { ContextProvider, FunctionDefinition, Route } from "../types.js" */

/** `{name}` or `{name:int}`, as in Starlette; or `:name` after a slash or an equals sign, so that a port is not one. */
const PLACEHOLDER = /\{([A-Za-z_]\w*)(?::\w+)?\}|(?<=[/=]):([A-Za-z_]\w*)/g;

/**
 * The argument `page` names the route, so `/blog/:page` needs another.
 * @param {string} placeholder
 */
const argumentFor = (placeholder) => (placeholder === "page" ? "page_value" : placeholder);

/** @param {Route} route */
const placeholders = (route) =>
  Array.from(route.path.matchAll(PLACEHOLDER), (found) => argumentFor(found[1] ?? found[2]));

/** @param {string} path */
const segments = (path) => path.split("/").filter(Boolean);

/** @param {Route} route */
function isCurrent(route) {
  const url = new URL(route.path.replace(PLACEHOLDER, "*"), location.href);
  const [wanted, here] = [segments(url.pathname), segments(location.pathname)];
  const matches = wanted.every((segment, index) => {
    const [start, ...rest] = segment.split("*");
    if (!rest.length) return segment === here[index];
    return here[index]?.startsWith(start) && here[index].endsWith(rest[rest.length - 1]);
  });
  return url.origin === location.origin && wanted.length === here.length && matches;
}

/** @param {string} path */
function loadPage(path) {
  location.assign(path);
  return "loads-page";
}

/**
 * @param {Route[]} routes
 * @param {(path: string) => unknown} [navigate]
 * @returns {{ definition: FunctionDefinition, context: ContextProvider }}
 */
export function navigation(routes, navigate = loadPage) {
  /** @type {Record<string, object>} */
  const properties = { page: { type: "string", description: "Where to go.", enum: routes.map(({ name }) => name) } };
  for (const name of routes.flatMap(placeholders)) {
    properties[name] = { type: "string", description: `The ${name}, for a page that needs one.` };
  }
  const listed = routes.map((route) => {
    const needs = placeholders(route).join(", ");
    return `- ${route.name}${needs && ` (needs ${needs})`}: ${route.description ?? ""}`;
  });

  return {
    definition: {
      name: "navigateToPage",
      description: ["Take the visitor to one of this site's pages:", ...listed].join("\n"),
      parameters: { type: "object", properties, required: ["page"] },
      handler(values, { leave }) {
        const route = routes.find(({ name }) => name === values.page);
        if (!route) return { success: false, error: `There is no page "${values.page}".` };
        /** @param {string} name */
        const valueOf = (name) => String(values[name] ?? "").trim();
        // `.` and `..` are not escaped, so as values they would lead to another path.
        const missing = placeholders(route).filter((name) => /^\.{0,2}$/.test(valueOf(name)));
        if (missing.length) return { success: false, error: `The page "${route.name}" needs ${missing.join(", ")}.` };
        const path = route.path.replace(PLACEHOLDER, (_, braced, plain) =>
          encodeURIComponent(valueOf(argumentFor(braced ?? plain))),
        );
        if (new URL(path, location.href).href !== location.href) leave(() => navigate(path));
        return { success: true, navigatedTo: path };
      },
    },
    context() {
      // `/orders/new` wins over `/orders/:id`.
      const [current] = routes.filter(isCurrent).sort((a, b) => placeholders(a).length - placeholders(b).length);
      return { name: "Current page", data: { url: location.href, page: current?.name, title: document.title } };
    },
  };
}
