import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../settings";

/** The token from the settings, else the one in the data folder, which the first start makes. */
export function adminTokenOf({ adminToken, dataFolder }: Settings): {
  token: string;
  isNew: boolean;
  file?: string;
} {
  if (adminToken) return { token: adminToken, isNew: false };
  const file = join(dataFolder, "admin-token");
  const saved = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
  if (saved) return { token: saved, isNew: false, file };
  const token = randomBytes(24).toString("hex");
  mkdirSync(dataFolder, { recursive: true, mode: 0o700 });
  writeFileSync(file, `${token}\n`, { mode: 0o600 });
  return { token, isNew: true, file };
}
