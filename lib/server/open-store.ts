import { join } from "node:path";
import { isApiError } from "../api/errors";
import { defaultRedactor } from "../core/redact";
import type { Location } from "../store/db/connect";
import type { Database } from "../store/db/database";
import { outageOf } from "../store/db/errors";
import { readMigrations } from "../store/db/migrate";
import { openDatabase } from "../store/db/open";
import { PACKAGE_ROOT } from "./package-root";

/** Where the data is, with no password. */
export function describeLocation(location: Location): string {
  if ("file" in location) return location.file;
  const url = URL.parse(location.url);
  return url ? `postgres://${url.host}${url.pathname}` : "TOOLFAULT_DATABASE_URL";
}

export const shippedMigrations = () => readMigrations(join(PACKAGE_ROOT, "prisma/migrations"));

/** A database's error in one line, with no password. */
export function reasonOf(error: unknown): string {
  if (isApiError(error)) return error.message;
  return outageOf(error) ?? defaultRedactor.text((error as Error).message.trim().split("\n").at(-1) ?? "");
}

/** Opens and migrates the database, or throws an error for the user. */
export async function openStore(location: Location): Promise<Database> {
  try {
    return await openDatabase(location, shippedMigrations());
  } catch (error) {
    throw new Error(`Cannot open the database at ${describeLocation(location)}: ${reasonOf(error)}`, {
      cause: error,
    });
  }
}
