import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A file in the data folder that holds one secret, readable only by its owner. */
export function secretFile(folder: string, name: string) {
  const path = join(folder, name);
  return {
    path,
    read: (): string | undefined => (existsSync(path) && readFileSync(path, "utf8").trim()) || undefined,
    write(secret: string): string {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(path, `${secret}\n`, { mode: 0o600, flush: true });
      return secret;
    },
  };
}
