import type { RawBuilder } from "kysely";
import type { Reader } from "../db/database";

/** The rows of a statement that is written as text. */
export async function query(db: Reader, statement: RawBuilder<unknown>): Promise<unknown[]> {
  return (await statement.execute(db)).rows;
}
