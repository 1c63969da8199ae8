import type { KeySource } from "../store/alerts/secrets";
import type { Database, Reader } from "../store/db/database";
import type { Access } from "./access/access";
import type { Admission } from "./http/admission";
import type { Installation } from "./installation";
import type { Settings } from "./settings";

/** The parts of a running server that its pages and routes use. */
export interface App {
  db: Database;
  settings: Settings;
  /** Where the key to the secrets of alert destinations is. */
  keys: KeySource;
  access: Access;
  admission: Admission;
  /** Where people reach the dashboard, with no slash at the end. */
  url: string;
  installation: Installation;
  now(): number;
  /** A reader for pages and lists, once what derives from the project's acknowledged calls is in place. */
  readerFor(project: string): Promise<Reader>;
}

/** Next.js loads a copy of this module for each bundle, so the one instance lives on `globalThis`. */
const holder = globalThis as { toolfaultApp?: App };

export function installApp(app: App): void {
  holder.toolfaultApp = app;
}

export function currentApp(): App {
  if (!holder.toolfaultApp) throw new Error("Start toolfault with `toolfault serve`, not with `next start`.");
  return holder.toolfaultApp;
}
