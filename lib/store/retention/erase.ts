import { setImmediate as breathe } from "node:timers/promises";
import sql from "sql-template-tag";
import type { Database } from "../db/database";
import { requestWipe, wipeIfRequested } from "../db/wipe";
import { deleteSome, PROJECT_TABLES, type ProjectTable } from "./delete-some";

const STEPS_OF_A_REQUEST = 200;

/** Begins to erase all that a project has, and tells whether that is done. If not, background jobs go on with it. */
export async function eraseProject(
  db: Database,
  project: string,
  steps = STEPS_OF_A_REQUEST,
): Promise<boolean> {
  await db.write(async (tx) => {
    // Ingest locks this row before it looks at the mark, so no batch can commit unseen after this.
    await tx.execute(sql`DELETE FROM projects WHERE name = ${project}`);
    await tx.execute(sql`
      INSERT INTO retention (project, is_erasing) VALUES (${project}, ${true})
      ON CONFLICT (project) DO UPDATE SET is_erasing = excluded.is_erasing`);
  });
  for (let step = 0; step < steps; step++) {
    if (!(await eraseSome(db, project))) return wipeIfRequested(db).catch(() => false);
    await breathe();
  }
  return false;
}

/** Erases one batch of a project that is marked for it, and tells whether there was one. */
export async function eraseSome(db: Database, project: string): Promise<boolean> {
  // Another server may end the erasure at any time, and what arrives after that must stay.
  const isMarked = sql`EXISTS (SELECT 1 FROM retention r WHERE r.project = ${project} AND r.is_erasing)`;
  for (const table of Object.keys(PROJECT_TABLES) as ProjectTable[]) {
    if (await deleteSome(db, table, project, isMarked)) return true;
  }
  await db.write(async (tx) => {
    await tx.execute(sql`DELETE FROM retention WHERE project = ${project} AND is_erasing`);
    await requestWipe(tx);
  });
  return false;
}
