import { randomBytes } from "node:crypto";
import { secretFile } from "../secret-file";
import type { Settings } from "../settings";

/** The token from the settings, else the one in the data folder, which the first start makes. */
export function adminTokenOf({ adminToken, dataFolder }: Settings): {
  token: string;
  isNew: boolean;
  file?: string;
} {
  if (adminToken) return { token: adminToken, isNew: false };
  const { path, read, write } = secretFile(dataFolder, "admin-token");
  const saved = read();
  return { token: saved ?? write(randomBytes(24).toString("hex")), isNew: !saved, file: path };
}
