// Installs the last commit as users do, outside the checkout, and uses it: npm run check-install [library|tarball|git]…
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { checkLibrary } from "./library";
import { run } from "./run";
import { checkServer } from "./server";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "toolfault-install-"));
const clone = join(scratch, "clone");
let isCloneReady = false;

function pack(folder: string): string {
  if (!isCloneReady) run(clone, "npm", "ci", "--include=dev", "--ignore-scripts");
  isCloneReady = true;
  const printed = run(clone, "npm", "pack", "--silent", "--pack-destination", scratch, folder);
  return join(scratch, printed.trim().split("\n").at(-1)!);
}

const WAYS = {
  library: { name: "toolfault-dispatch", source: () => pack("./packages/dispatch") },
  tarball: { name: "toolfault", source: () => pack(".") },
  git: { name: "toolfault", source: () => `git+${pathToFileURL(clone)}` },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(WAYS);
try {
  const unknown = chosen.find((way) => !(way in WAYS));
  if (unknown) throw new Error(`${unknown} is not one of ${Object.keys(WAYS).join(", ")}.`);
  run(scratch, "git", "clone", "--quiet", ROOT, clone);
  for (const way of chosen) {
    const { name, source } = WAYS[way as keyof typeof WAYS];
    const project = join(scratch, `${way} project`);
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), '{ "private": true }');
    console.log(`${way}: installing`);
    run(project, "npm", "install", source());
    const events = checkLibrary(project, name);
    if (name === "toolfault") await checkServer(project, events);
    console.log(`${way}: works`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
