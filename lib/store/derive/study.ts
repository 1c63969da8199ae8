import { setImmediate as breathe } from "node:timers/promises";
import sql, { type Sql } from "sql-template-tag";
import { SECOND } from "../../core/durations";
import type { Pattern } from "../../schema/study/pattern";
import { judgesDifferently, outlived } from "../../schema/study/revise";
import { study } from "../../schema/study/study";
import type { Database } from "../db/database";
import { patternsIn } from "./knowledge";
import { rebuildSome, requestRebuild } from "./rebuild";
import { studySamples } from "./study-samples";

interface DueTool {
  project: string;
  name: string;
  calls: number;
  revision: number;
  patterns: string | null;
}

/** The least time between two studies of one tool in the background. */
const REST = 30 * SECOND;
/** A read waits for the study of a tool with up to this many calls, or one that has grown by a tenth. */
const SMALL_TOOL = 1_000;
const MAX_TOOLS_FOR_A_READ = 200;
const MAX_PATTERNS = 100;

const settling = new WeakMap<Database, Map<string, Promise<void>>>();

/** Looks for patterns in a project's new calls, so that a read shows the findings that they make. */
export function settle(db: Database, project: string, now: number): Promise<void> {
  const queues = settling.get(db) ?? new Map<string, Promise<void>>();
  settling.set(db, queues);
  // In turn, so that the reads of one page do the work once.
  const work = () => studyForRead(db, project, now);
  const done = (queues.get(project) ?? Promise.resolve()).then(work, work).finally(() => {
    if (queues.get(project) === done) queues.delete(project);
  });
  queues.set(project, done);
  return done;
}

async function studyForRead(db: Database, project: string, now: number): Promise<void> {
  const isUrgent = sql`project = ${project} AND (
    calls <= ${SMALL_TOOL} OR calls * 10 > coalesce(studied_calls, 0) * 11 OR revision <> studied_revision)`;
  let changed = 0;
  for (const tool of await dueTools(db, isUrgent, MAX_TOOLS_FOR_A_READ)) {
    if (await studyTool(db, tool, now)) changed++;
    await breathe();
  }
  if (changed > 0) await rebuildSome(db, project, changed + 10);
}

/** Studies one tool that has new calls, and tells whether there was one. Any server may run it. */
export async function studyStep(db: Database, now: number): Promise<boolean> {
  const [tool] = await dueTools(db, sql`coalesce(studied_at, 0) <= ${now - REST}`, 1);
  if (tool) await studyTool(db, tool, now);
  return tool !== undefined;
}

/** A study reads classes and groups, so it waits for a rebuild to end. */
function dueTools(db: Database, condition: Sql, limit: number): Promise<DueTool[]> {
  return db.query<DueTool>(sql`
    SELECT project, name, calls, revision, patterns FROM tools t
    WHERE ${condition} AND rebuild_cursor IS NULL
      AND (studied_at IS NULL OR calls <> studied_calls OR revision <> studied_revision)
      AND EXISTS (SELECT 1 FROM problems p WHERE p.project = t.project AND p.tool = t.name)
    ORDER BY coalesce(studied_at, 0), name LIMIT ${limit}`);
}

/** Tells whether the tool's failures are now to be judged again. */
async function studyTool(db: Database, tool: DueTool, now: number): Promise<boolean> {
  const earlier = patternsIn(tool);
  const samples = await studySamples(db, tool.project, tool.name);
  const found = await study(samples).catch(async (error: unknown) => {
    // Or this tool would stay first in line, and no other would be studied.
    await storeStudy(db, tool, earlier, false, now);
    throw error;
  });
  const kept = samples.isPartial ? outlived(earlier, found, samples.failures) : [];
  const patterns = [...found, ...kept].slice(0, MAX_PATTERNS);
  const isChanged = judgesDifferently(earlier, patterns, samples.failures);
  await storeStudy(db, tool, patterns, isChanged, now);
  return isChanged;
}

function storeStudy(db: Database, tool: DueTool, patterns: Pattern[], isChanged: boolean, now: number) {
  const isTool = sql`project = ${tool.project} AND name = ${tool.name}`;
  return db.write(async (tx) => {
    const stored = await tx.execute(sql`
      UPDATE tools SET patterns = ${JSON.stringify(patterns)}, studied_at = ${now},
        studied_calls = ${tool.calls}, studied_revision = ${tool.revision + Number(isChanged)}
      WHERE ${isTool} AND revision = ${tool.revision}`);
    // Otherwise another server was first, or the failures are being judged anew.
    if (stored > 0 && isChanged) await requestRebuild(tx, isTool);
  });
}
