/**
 * Bundle static/src into static/dist.
 *
 * Two files are shared. core.js holds what both the panel and the page API import, and panel.js the rest of the
 * panel. Every other file is an entry point or the target of an `import()`, and imports only those two. So a chunk
 * costs one request, and fetching it again is enough to recover from a failure. The price is that a module which two
 * chunks import is copied into both: it must hold no state.
 */

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";

import { build } from "esbuild";
import { minifySync } from "vite";

import { FLOOR } from "./browser-floor.js";

const SOURCES = fileURLToPath(new URL("../static/src/", import.meta.url));
const DIST = fileURLToPath(new URL("../static/dist/", import.meta.url));
const PANEL = "panel/index.js";
const CLIENT = "api/index.js";
const CHUNK_LOADER = "chunks.js";
/** The files that are asked for by name, by a page or by the loader, besides the two shared ones. */
const ENTRY_POINTS = {
  "chat.js": "core/page-chat.js",
  "client.js": CLIENT,
  "helpers.js": "features/helpers/index.js",
  "moved-launcher.js": "loader/moved-launcher.js",
  "nudges.js": "features/nudges/bubble.js",
};

const OPTIONS = {
  absWorkingDir: SOURCES,
  outdir: DIST,
  bundle: true,
  minify: true,
  charset: "utf8",
  format: "esm",
  target: FLOOR.map(([browser, version]) => browser.replace("safari_", "") + version),
  metafile: true,
  write: false,
  logLevel: "warning",
};

/** Oxc's minifier, which Vite exports, reuses names in a way that compresses about 3% better than esbuild's alone. */
function minifyAgain(name, text, { format, target } = OPTIONS) {
  const { code, errors } = minifySync(name, text, { module: format === "esm", compress: { target } });
  if (errors.length) throw new Error(`Could not minify ${name}: ${errors[0].message}`);
  return code;
}

/** An imported style sheet becomes its minified text, so it travels with the code that needs it. */
const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { outputFiles } = await build({ ...OPTIONS, entryPoints: [path] });
      return { contents: outputFiles[0].text.trim(), loader: "text" };
    });
  },
};

/** Which source file imports which. */
class Graph {
  static async read() {
    const entryPoints = [...Object.values(ENTRY_POINTS), PANEL, CHUNK_LOADER];
    const { metafile } = await build({ ...OPTIONS, entryPoints, loader: { ".css": "empty" }, logLevel: "error" });
    return new Graph(metafile.inputs);
  }

  constructor(inputs) {
    this.inputs = inputs;
  }

  importsOf(file, kind) {
    return this.inputs[file].imports.filter((record) => record.kind === kind && !record.external);
  }

  /** A file, and all that is loaded with it. */
  closureOf(file) {
    const found = new Set([file]);
    for (const each of found) {
      for (const { path } of this.importsOf(each, "import-statement")) found.add(path);
      if (this.importsOf(each, "dynamic-import").length) found.add(CHUNK_LOADER);
    }
    return [...found];
  }

  get onDemand() {
    const records = Object.keys(this.inputs).flatMap((file) => this.importsOf(file, "dynamic-import"));
    return records.map(({ path }) => path).sort();
  }
}

const chunkName = (file) => file.replace(/^features\//, "").replaceAll("/", "-");
const sourceName = (path) => posix.relative(SOURCES, path);

/** Steers esbuild's code splitting, which by itself makes a file for each set of entry points that share a module. */
function splitting(graph, entries, { core, panel }) {
  return {
    name: "splitting",
    setup(bundler) {
      bundler.onResolve({ filter: /.*/ }, ({ kind, path, resolveDir, pluginData: entry }) => {
        if (kind === "entry-point") return { path, namespace: "entry" };
        const file = sourceName(posix.resolve(resolveDir, path));
        // A suffix makes the module this entry's own copy.
        const suffix = panel.includes(file) ? "" : `?${entry}`;
        return { path: SOURCES + file, suffix, pluginData: entry };
      });

      // An entry that needs part of a shared file imports all of it, which keeps that file in one piece.
      bundler.onLoad({ filter: /.*/, namespace: "entry" }, ({ path: entry }) => {
        const needed = graph.closureOf(entries[entry]).filter((file) => panel.includes(file));
        const shared = needed.every((file) => core.includes(file)) ? core : panel;
        const imports = needed.length ? shared.map((file) => `import "./${file}";`) : [];
        const contents = [`export * from "./${entries[entry]}";`, ...imports].join("\n");
        return { contents, resolveDir: SOURCES, pluginData: entry };
      });

      bundler.onLoad({ filter: /\.js$/ }, ({ path, pluginData }) => {
        const onDemand = graph.importsOf(sourceName(path), "dynamic-import");
        const source = readFileSync(path, "utf8");
        let contents = source;
        for (const { original, path: target } of onDemand) {
          const call = `import("${original}")`;
          if (!source.includes(call)) throw new Error(`Write the import of ${target} on one line, as ${call}.`);
          contents = contents.replaceAll(call, `loadChunk("${chunkName(target)}")`);
        }
        if (onDemand.length) contents += `\nimport { loadChunk } from "${SOURCES}${CHUNK_LOADER}";`;
        return { contents, pluginData };
      });
    },
  };
}

async function buildModules() {
  const graph = await Graph.read();
  const entries = { ...ENTRY_POINTS, ...Object.fromEntries(graph.onDemand.map((file) => [chunkName(file), file])) };
  const panel = graph.closureOf(PANEL);
  const core = graph.closureOf(CLIENT).filter((file) => panel.includes(file));
  const { outputFiles, metafile } = await build({
    ...OPTIONS,
    splitting: true,
    entryPoints: Object.keys(entries).map((name) => ({ in: name, out: posix.basename(name, ".js") })),
    plugins: [splitting(graph, entries, { core, panel }), cssAsText],
  });

  // esbuild names shared files by a hash. The loader needs to know their names.
  const names = new Map();
  for (const [path, { entryPoint, inputs }] of Object.entries(metafile.outputs)) {
    if (!entryPoint) names.set(posix.basename(path), PANEL in inputs ? "panel.js" : "core.js");
  }
  if (names.size !== 2) throw new Error(`Expected two shared files, and got ${names.size}.`);
  const rename = (text) => text.replace(/chunk-\w{8}\.js/g, (name) => names.get(name));
  return outputFiles.map(({ path, text }) => [rename(posix.basename(path)), minifyAgain(path, rename(text))]);
}

/** A file that shares nothing with the others, and that browsers below the floor must be able to read. */
async function buildForAnyBrowser(name, entry, format) {
  const options = { entryPoints: [entry], format, target: "es2021", plugins: [cssAsText] };
  const { outputFiles } = await build({ ...OPTIONS, ...options });
  return [name, minifyAgain(name, outputFiles[0].text, options)];
}

const scripts = new Map([
  // The loader is a classic script, so that it can find its own tag.
  await buildForAnyBrowser("widget.js", "loader/index.js", "iife"),
  await buildForAnyBrowser("old-browser.js", "loader/old-browser.js", "esm"),
  ...(await buildModules()),
]);

// The server serves the modules under this hash, and the loader asks for them there.
const everything = JSON.stringify([...scripts].sort());
const version = createHash("sha256").update(everything).digest("hex").slice(0, 12);
scripts.set("widget.js", scripts.get("widget.js").replace("__VERSION__", version));

const built = new Map([...scripts, ["version.txt", version]]);
// Python has no Brotli of its own, so each script is compressed here.
for (const [name, text] of scripts) built.set(`${name}.br`, text);

/** Brotli leaves the coding of distances to its caller, and the best choice differs from file to file. */
function compress(text) {
  const tries = [0, 8, 15].map((codes) =>
    brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_NDIRECT]: codes } }),
  );
  return tries.sort((one, other) => one.length - other.length)[0];
}

/** What a file holds is compared, since another Node may compress the same text to other bytes. */
function readBuilt(name) {
  const bytes = readFileSync(DIST + name);
  return String(name.endsWith(".br") ? brotliDecompressSync(bytes) : bytes);
}

mkdirSync(DIST, { recursive: true });
const present = new Map(readdirSync(DIST).map((name) => [name, readBuilt(name)]));
const names = new Set([...built.keys(), ...present.keys()]);
const stale = [...names].filter((name) => built.get(name) !== present.get(name));

if (!process.argv.includes("--check")) {
  for (const name of stale) {
    const text = built.get(name);
    if (text === undefined) rmSync(DIST + name);
    else writeFileSync(DIST + name, name.endsWith(".br") ? compress(text) : text);
  }
} else if (stale.length) {
  console.error(`static/dist is stale (${stale.join(", ")}). Run scripts/build, and commit what it changes.`);
  process.exitCode = 1;
}
