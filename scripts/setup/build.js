import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { node, ROOT } from "./run.js";

const FOLDERS = ["app", "components", "lib", "prisma", "scripts"];
const FILES = ["package.json", "package-lock.json", "next.config.js", "postcss.config.js"];
const NOT_BUILT = /\.test\.|[\\/](testing|generated|eval)[\\/]/;
const STAMP = join(ROOT, "dist/built-from");

function hashOfSources() {
  const inFolders = FOLDERS.flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" }).map((path) => join(folder, path)),
  );
  const hash = createHash("sha256");
  for (const path of [...FILES, ...inFolders].sort()) {
    const file = join(ROOT, path);
    if (!NOT_BUILT.test(path) && statSync(file).isFile()) hash.update(path).update(readFileSync(file));
  }
  return hash.digest("hex");
}

/** Builds, unless the last build was made from these very sources. */
export function ensureBuilt() {
  const sources = hashOfSources();
  const isWhole = [STAMP, join(ROOT, ".next/BUILD_ID"), join(ROOT, "lib/store/generated")].every(existsSync);
  if (isWhole && readFileSync(STAMP, "utf8") === sources) return;
  console.log("Building toolfault…");
  rmSync(STAMP, { force: true });
  node("--import", "tsx", "scripts/build.ts");
  writeFileSync(STAMP, sources);
}
