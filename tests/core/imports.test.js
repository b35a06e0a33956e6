/** Imports point one way. An `import()` counts, and a type does not. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

/** Each folder of the core imports only from itself and from those before it. */
const FOLDERS = ["model", "storage", "net", "page", "answer", "sending", "session"];

const { metafile } = await build({
  absWorkingDir: fileURLToPath(new URL("../../static/src/", import.meta.url)),
  entryPoints: ["core/**/*.js"],
  outdir: "unused",
  bundle: true,
  splitting: true,
  format: "esm",
  metafile: true,
  write: false,
  logLevel: "error",
});
const importsOf = (file) => metafile.inputs[file].imports.map(({ path }) => path);
const rankOf = (file) => FOLDERS.findIndex((folder) => file.startsWith(`core/${folder}/`));
const inFolders = Object.keys(metafile.inputs).filter((file) => /^core\/.+\//.test(file));

test("each folder of the core imports only from those below it", () => {
  assert.deepEqual(new Set(inFolders.map((file) => file.split("/")[1])), new Set(FOLDERS));
  for (const file of inFolders) {
    for (const target of importsOf(file)) {
      assert.ok(rankOf(target) >= 0 && rankOf(target) <= rankOf(file), `${file} must not import ${target}`);
    }
  }
});

test("no file that the core loads imports itself through others", () => {
  for (const file of Object.keys(metafile.inputs)) {
    const reached = new Set(importsOf(file));
    for (const each of reached) for (const target of importsOf(each)) reached.add(target);
    assert.ok(!reached.has(file), `${file} is part of a cycle`);
  }
});
