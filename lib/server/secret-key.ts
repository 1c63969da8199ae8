import { randomBytes } from "node:crypto";
import type { KeySource } from "../store/alerts/secrets";
import { secretFile } from "./secret-file";
import type { Settings } from "./settings";

/**
 * The key from the settings, else with SQLite from a file in the data folder. Servers that share a PostgreSQL
 * share no folder.
 */
export function keySourceOf({ secretKey, location, dataFolder }: Settings): KeySource {
  if (secretKey || "url" in location) return { place: "TOOLFAULT_SECRET_KEY", read: () => secretKey };
  const { path, read, write } = secretFile(dataFolder, "secret-key");
  return { place: path, read, create: () => write(randomBytes(32).toString("hex")) };
}
