import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { PACKAGE_ROOT } from "./package-root";

/** How someone on this machine reaches this very copy of toolfault, from any folder. */
export interface Installation {
  root: string;
  /** The program and arguments that run it. */
  command: string[];
}

export function findInstallation(path = process.env.PATH ?? ""): Installation {
  const script = join(PACKAGE_ROOT, "bin/toolfault.js");
  const onPath = path
    .split(delimiter)
    // npm and npx add these for their own children, and the user's shell has none of them.
    .filter((folder) => isAbsolute(folder) && !folder.includes("node_modules"))
    .map((folder) => join(folder, "toolfault"))
    .find(existsSync);
  const isInstalled = onPath !== undefined && realpathSync(onPath) === realpathSync(script);
  return { root: join(PACKAGE_ROOT, "."), command: isInstalled ? ["toolfault"] : ["node", script] };
}
