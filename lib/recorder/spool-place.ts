import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { hashOf } from "../core/ids";
import type { Settings } from "./options";

type Env = Record<string, string | undefined>;

/** Where one recorder's unsent events are kept. */
export interface SpoolPlace {
  /** The first that can be written is used, and all are read. */
  folders: string[];
  /** File name prefixes. New files get the first, and files with any of them are sent. */
  prefixes: string[];
}

/** `spool` in toolfault's data folder. `env-paths` is not used, as it throws on import for a user with no home. */
export function defaultSpoolFolder(env: Env): string | undefined {
  try {
    if (env.XDG_DATA_HOME) return join(env.XDG_DATA_HOME, "toolfault/spool");
    if (process.platform === "win32")
      return join(env.LOCALAPPDATA || join(homedir(), "AppData/Local"), "toolfault/Data/spool");
    const data = process.platform === "darwin" ? "Library/Application Support" : ".local/share";
    return join(homedir(), data, "toolfault/spool");
  } catch {
    return undefined;
  }
}

/** Files are named after the server, the key and the project, so that events go only where they were meant to. */
export function spoolPlace({ spool, url, file, key, project }: Settings, env: Env): SpoolPlace {
  const { hostname, port, pathname } = new URL(url);
  const host = ["127.0.0.1", "[::1]"].includes(hostname) ? "localhost" : hostname;
  const address = [host, port, pathname.replace(/\/+$/, "")];
  const destination = file ? [resolve(file)] : [...address, key ?? ""];
  const prefix = `events-${hashOf(...destination, project ?? "").slice(0, 16)}-`;
  if (spool) {
    // Files that name no server are sent by whoever has their folder and their project.
    const ofProject = `events-${hashOf(project ?? key ?? "").slice(0, 8)}-`;
    return { folders: [resolve(spool)], prefixes: [prefix, ofProject] };
  }
  const usual = defaultSpoolFolder(env);
  // A container with a read-only disk often has a temporary folder all the same.
  const temporary = join(tmpdir(), `toolfault-spool-${process.getuid?.() ?? "user"}`);
  return { folders: usual ? [usual, temporary] : [temporary], prefixes: [prefix] };
}
