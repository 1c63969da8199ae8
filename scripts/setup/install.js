import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, ROOT } from "./run.js";

/**
 * @param {string} file
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(file) {
  const path = join(ROOT, file);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/** Installs the locked packages, unless they are all there. */
export function ensureInstalled() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`toolfault needs Node 20.19 or later, and this is ${process.versions.node}.`);
    process.exit(1);
  }
  const installed = packagesIn("node_modules/.package-lock.json");
  const isComplete = Object.entries(packagesIn("package-lock.json")).every(
    ([path, { version, optional }]) => path === "" || optional || installed[path]?.version === version,
  );
  if (isComplete) return;
  console.log("Installing packages. The first time, this takes a few minutes.");
  const args = ["ci", "--include=dev", "--no-audit", "--no-fund"];
  if (!attempt("npm", args, { shell: process.platform === "win32" })) process.exit(1);
}
