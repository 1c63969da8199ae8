import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../../lib/server/package-root";
import { POSTGRES_URL, scratchPostgres, scratchSqlite, type Scratch } from "../../lib/store/testing/scratch";
import { startOnFreePort } from "./process";

export const ENGINES = [
  { name: "SQLite", create: scratchSqlite },
  ...(POSTGRES_URL ? [{ name: "PostgreSQL", create: scratchPostgres }] : []),
];

export function toolfaultCommand(port: number, ...args: string[]): [string, ...string[]] {
  return [process.execPath, join(PACKAGE_ROOT, "bin/toolfault.js"), "serve", `--port=${port}`, ...args];
}

/** The built server on a scratch database, which is removed with it. */
export async function serveOn({ location, remove }: Scratch) {
  const data = "file" in location ? ["--data", dirname(location.file)] : [];
  const server = await startOnFreePort(
    (port) => toolfaultCommand(port, ...data),
    "/api/health",
    "url" in location ? { TOOLFAULT_DATABASE_URL: location.url } : {},
  );
  return { ...server, location, stop: () => server.stop().then(remove) };
}
