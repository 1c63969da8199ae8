import { createHash, randomBytes } from "node:crypto";
import { ApiError } from "../api/errors";
import { keyRequest, type ApiKey, type KeyRequest } from "../api/keys";
import { formatTime } from "../core/time";
import type { Database } from "./db/database";
import type { ApiKey as KeyRow } from "./generated/sqlite/client";

const PREFIX = "tfk_";

export const looksLikeKey = (text: string): boolean => text.startsWith(PREFIX);

/** A key has 256 random bits, so a fast hash is enough. */
const hashOfKey = (key: string): string => createHash("sha256").update(key).digest("hex");

export async function createKey(
  db: Database,
  request: KeyRequest,
  now: number,
): Promise<ApiKey & { key: string }> {
  const id = PREFIX + randomBytes(4).toString("hex");
  const key = id + randomBytes(32).toString("hex");
  const row = await db.writeModels((models) =>
    models.apiKey.create({ data: { ...request, id, hash: hashOfKey(key), createdAt: now } }),
  );
  return { ...toKey(row), key };
}

export async function revokeKey(db: Database, project: string, id: string, now: number): Promise<void> {
  const { count } = await db.writeModels((models) =>
    models.apiKey.updateMany({ where: { project, id, revokedAt: null }, data: { revokedAt: now } }),
  );
  if (count === 0) throw new ApiError(404, "This project has no key in use with that id.");
}

export async function listKeys(db: Database, project: string): Promise<ApiKey[]> {
  const rows = await db.readModels((models) =>
    models.apiKey.findMany({ where: { project }, orderBy: { createdAt: "desc" } }),
  );
  return rows.map(toKey);
}

export async function findKey(db: Database, key: string): Promise<ApiKey | undefined> {
  const row = await db.readModels((models) => models.apiKey.findUnique({ where: { hash: hashOfKey(key) } }));
  return row ? toKey(row) : undefined;
}

function toKey({ id, project, name, kind, createdAt, revokedAt }: KeyRow): ApiKey {
  return {
    id,
    project,
    name,
    kind: keyRequest.shape.kind.parse(kind),
    createdAt: formatTime(Number(createdAt)),
    revokedAt: revokedAt === null ? null : formatTime(Number(revokedAt)),
  };
}
