/**
 * Generate static/ago.d.ts, the declarations of /client.js and /helpers.js, from the JSDoc in static/src.
 *
 * tsc writes one file for each module. They are joined as ambient modules, so that a project needs one file and no
 * setting.
 */

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../", import.meta.url));
const OUTPUT = join(ROOT, "static/ago.d.ts");
const HEADER = "// Generated from ago-asgi's sources. To update it, run: ago-asgi types\n";
const RELATIVE_IMPORT = /(from |import\()(["'])(\.[^"']+)\2/g;

/** Each public address, and the module behind it. */
function readEntryPoints() {
  const { paths } = JSON.parse(readFileSync(join(ROOT, "tsconfig.json"), "utf8")).compilerOptions;
  return Object.entries(paths).map(([address, [file]]) => [address, posix.relative("static/src", file)]);
}

function emitDeclarations(folder) {
  const options = ["--noEmit", "false", "--noCheck", "--declaration", "--emitDeclarationOnly"];
  const tsc = join(ROOT, "node_modules/.bin/tsc");
  execFileSync(tsc, [...options, "--rootDir", ".", "--outDir", folder], { cwd: ROOT, stdio: "inherit" });
}

function ambientModule(name, body) {
  return `declare module "${name}" {\n${body.trim().replace(/^(?=.)/gm, "    ")}\n}\n`;
}

/** Only the modules that the public ones refer to. */
function joinDeclarations(folder, entryPoints) {
  // TypeScript allows no path as the name of an ambient module, but it allows a pattern.
  const blocks = entryPoints.map(([address, file]) =>
    ambientModule(`*${address}`, `export * from "ago-asgi/${file}";`),
  );
  const needed = new Set(entryPoints.map(([, file]) => file));
  for (const file of needed) {
    const declarations = readFileSync(join(folder, "static/src", file.replace(/\.js$/, ".d.ts")), "utf8");
    const body = declarations
      .replace(/^(export )?declare /gm, "$1")
      .replace(RELATIVE_IMPORT, (_, keyword, quote, path) => {
        const target = posix.join(posix.dirname(file), path);
        needed.add(target);
        return `${keyword}"ago-asgi/${target}"`;
      });
    blocks.push(ambientModule(`ago-asgi/${file}`, body));
  }
  return [HEADER, ...blocks].join("\n");
}

const folder = mkdtempSync(join(tmpdir(), "ago-types-"));
try {
  emitDeclarations(folder);
  const built = joinDeclarations(folder, readEntryPoints());
  if (!process.argv.includes("--check")) {
    writeFileSync(OUTPUT, built);
  } else if (!existsSync(OUTPUT) || readFileSync(OUTPUT, "utf8") !== built) {
    console.error("static/ago.d.ts is stale. Run scripts/build, and commit what it changes.");
    process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
