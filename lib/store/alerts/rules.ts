import { randomUUID } from "node:crypto";
import sql from "sql-template-tag";
import {
  BUILT_IN_RULE,
  ENVIRONMENT_DESTINATION,
  ruleRequest,
  type AlertRule,
  type RuleRequest,
  type RuleUpdate,
} from "../../api/alerts";
import { ApiError } from "../../api/errors";
import { hashOf } from "../../core/ids";
import { formatTime } from "../../core/time";
import type { Database, Reader } from "../db/database";
import { WriteConflict } from "../db/errors";
import { storedDestinations } from "./destinations";
import { lastRound } from "./rounds";

const MAX_RULES = 100;
const noSuchRule = () => new ApiError(404, "This project has no alert rule with that id.");

interface RuleRow {
  id: string;
  /** The `RuleRequest` as JSON. */
  settings: string;
  /** Null for the built-in rule until it is changed: it has no row till then. */
  createdAt: number | null;
}

async function ruleRows(db: Reader, project: string): Promise<RuleRow[]> {
  const rows = await db.query<RuleRow>(
    sql`SELECT id, settings, created_at FROM alert_rules WHERE project = ${project} ORDER BY created_at, id`,
  );
  const builtIn = rows.find(({ id }) => id === BUILT_IN_RULE) ?? {
    id: BUILT_IN_RULE,
    settings: JSON.stringify(ruleRequest.parse({ project, kind: "retry_spike", name: "Retry spike" })),
    createdAt: null,
  };
  return [builtIn, ...rows.filter((row) => row !== builtIn)];
}

function toRule({ id, settings, createdAt }: RuleRow, error: string | null = null): AlertRule {
  return {
    ...(JSON.parse(settings) as RuleRequest),
    id,
    revision: hashOf(settings),
    createdAt: createdAt === null ? null : formatTime(createdAt),
    error,
  };
}

/** A project's rules, the built-in one first. */
export async function listRules(db: Reader, project: string): Promise<AlertRule[]> {
  const rows = await ruleRows(db, project);
  const { errors } = await lastRound(db, project);
  return rows.map((row) => toRule(row, errors[row.id]));
}

export async function createRule(db: Database, request: RuleRequest, now: number): Promise<AlertRule> {
  if ((await ruleRows(db, request.project)).length >= MAX_RULES)
    throw new ApiError(400, `A project may have ${MAX_RULES} alert rules at most.`);
  await checkDestinations(db, request);
  const row = { id: randomUUID(), settings: JSON.stringify(request), createdAt: now };
  await db.write((tx) => tx.execute(insertion(request.project, row)));
  return toRule(row);
}

export async function updateRule(
  db: Database,
  id: string,
  { ifRevision, ...request }: RuleUpdate,
  now: number,
): Promise<AlertRule> {
  await checkDestinations(db, request);
  return changeRule(db, request.project, id, now, (row) => {
    const { kind, revision } = toRule(row);
    if (kind !== request.kind) throw new ApiError(400, `kind: must stay ${kind}`);
    if ((ifRevision ?? revision) !== revision)
      throw new ApiError(
        409,
        "This rule was changed elsewhere in the meantime, so your change was not saved.",
      );
    return request;
  });
}

export function switchRule(
  db: Database,
  id: string,
  { project, enabled }: Pick<RuleRequest, "project" | "enabled">,
  now: number,
): Promise<AlertRule> {
  return changeRule(db, project, id, now, ({ settings }) => ({
    ...(JSON.parse(settings) as RuleRequest),
    enabled,
  }));
}

/** Stores what `change` makes of the rule, unless another writer came between: then `change` sees that one's work. */
function changeRule(
  db: Database,
  project: string,
  id: string,
  now: number,
  change: (row: RuleRow) => RuleRequest,
): Promise<AlertRule> {
  return db.write(async (tx) => {
    const before = (await ruleRows(tx, project)).find((row) => row.id === id);
    if (!before) throw noSuchRule();
    const after = { id, settings: JSON.stringify(change(before)), createdAt: before.createdAt ?? now };
    const changed = await tx.execute(
      before.createdAt === null
        ? insertion(project, after)
        : sql`UPDATE alert_rules SET settings = ${after.settings}
            WHERE project = ${project} AND id = ${id} AND settings = ${before.settings}`,
    );
    if (changed === 0) throw new WriteConflict();
    return toRule(after);
  });
}

const insertion = (project: string, { id, settings, createdAt }: RuleRow) => sql`
  INSERT INTO alert_rules (project, id, settings, created_at) VALUES (${project}, ${id}, ${settings}, ${createdAt})
  ON CONFLICT (project, id) DO NOTHING`;

async function checkDestinations(db: Reader, { project, destinations }: RuleRequest): Promise<void> {
  const known = [ENVIRONMENT_DESTINATION, ...(await storedDestinations(db, project)).map(({ id }) => id)];
  const unknown = destinations?.find((destination) => !known.includes(destination));
  if (unknown !== undefined)
    throw new ApiError(400, `destinations: this project has none with the id ${unknown}`);
}

export async function deleteRule(db: Database, project: string, id: string): Promise<void> {
  const { count } = await db.writeModels((models) => models.alertRule.deleteMany({ where: { project, id } }));
  if (count === 0 && id !== BUILT_IN_RULE) throw noSuchRule();
}
