// What the clients of driver.js and runtimes.js have in place of a browser's page.
export const report = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);

// `routes` has the paths that a Node server answers on the site's origin, with their handlers.
export const page = { address: "", cookie: "", routes: new Map(), recording: undefined, finishedRequests: 0 };

const plainFetch = globalThis.fetch;

// A whole address comes from a server, which has no cookie. None but the site's may be reached.
function fetchFromServer(url, options) {
  if (url.startsWith(`${page.address}/`)) return plainFetch(url, options);
  report({ event: "outside", data: { url } });
  throw new Error(`${url} is not on the site.`);
}

// A path comes from the page, and gets what a browser would add. Each response's body is reported once it has ended.
globalThis.fetch = async (target, options = {}) => {
  const path = String(target.url ?? target);
  if (!path.startsWith("/")) return fetchFromServer(path, options);
  const headers = new Headers(options.headers);
  headers.set("Cookie", page.cookie);
  const request = [page.address + path, { ...options, headers }];
  const handler = [...page.routes].find(([start]) => path.startsWith(start))?.[1];
  if (handler) return handler(new Request(...request));
  const response = await plainFetch(...request);
  // A copy, since a client may stop reading at an error. An aborted one has no end to report.
  const reportBody = (body) => response.status === 200 && report({ event: "stream", data: { body } });
  const reported = response.clone().text().then(reportBody, Boolean);
  page.recording = reported.then(() => page.finishedRequests++);
  return response;
};

// A docs page's snippet, with only its imports redirected.
export function importSnippet(source, packages = {}) {
  const resolved = source.replace(/from "(.+?)"/g, (_, name) => `from "${packages[name] ?? locate(name)}"`);
  return import(`data:text/javascript,${encodeURIComponent(`${resolved}//${crypto.randomUUID()}`)}`);
}

const locate = (name) => import.meta.resolve(name === "ai" ? "ai-7" : name);
