import { randomUUID } from "node:crypto";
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
import type { Database } from "../db/database";
import { storedDestinations } from "./destinations";
import { lastRound } from "./rounds";

const MAX_RULES = 100;
const noSuchRule = () => new ApiError(404, "This project has no alert rule with that id.");

interface RuleRow {
  id: string;
  /** The `RuleRequest` as JSON. */
  settings: string;
  /** Null for the built-in rule until it is changed: it has no row till then. */
  createdAt: bigint | number | null;
}

const builtInSettings = (project: string): string =>
  JSON.stringify(ruleRequest.parse({ project, kind: "retry_spike", name: "Retry spike" }));

async function ruleRows(db: Database, project: string): Promise<RuleRow[]> {
  const rows = await db.readModels(({ alertRule }) =>
    alertRule.findMany({ where: { project }, orderBy: [{ createdAt: "asc" }, { id: "asc" }] }),
  );
  const builtIn = rows.find(({ id }) => id === BUILT_IN_RULE) ?? {
    id: BUILT_IN_RULE,
    settings: builtInSettings(project),
    createdAt: null,
  };
  return [builtIn, ...rows.filter((row) => row !== builtIn)];
}

function toRule({ id, settings, createdAt }: RuleRow, error: string | null = null): AlertRule {
  return {
    ...(JSON.parse(settings) as RuleRequest),
    id,
    revision: hashOf(settings),
    createdAt: createdAt === null ? null : formatTime(Number(createdAt)),
    error,
  };
}

/** A project's rules, the built-in one first. */
export async function listRules(db: Database, project: string): Promise<AlertRule[]> {
  const rows = await ruleRows(db, project);
  const { errors } = await lastRound(db, project);
  return rows.map((row) => toRule(row, errors[row.id]));
}

export async function createRule(db: Database, request: RuleRequest, now: number): Promise<AlertRule> {
  if ((await ruleRows(db, request.project)).length >= MAX_RULES)
    throw new ApiError(400, `A project may have ${MAX_RULES} alert rules at most.`);
  await checkDestinations(db, request);
  const row = { id: randomUUID(), settings: JSON.stringify(request), createdAt: now };
  await db.writeModels(({ alertRule }) => alertRule.create({ data: { ...row, project: request.project } }));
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

/** Stores what `change` makes of the rule. Of two writers at once, the second sees the first one's work. */
function changeRule(
  db: Database,
  project: string,
  id: string,
  now: number,
  change: (row: RuleRow) => RuleRequest,
): Promise<AlertRule> {
  const where = { project_id: { project, id } };
  return db.writeModels(async ({ alertRule }) => {
    // Either write locks the row until the commit.
    if (id === BUILT_IN_RULE) {
      const create = { project, id, settings: builtInSettings(project), createdAt: now };
      await alertRule.upsert({ where, create, update: { createdAt: { increment: 0 } } });
    } else await alertRule.updateMany({ where: { project, id }, data: { createdAt: { increment: 0 } } });
    const before = await alertRule.findUnique({ where });
    if (!before) throw noSuchRule();
    return toRule(await alertRule.update({ where, data: { settings: JSON.stringify(change(before)) } }));
  });
}

async function checkDestinations(db: Database, { project, destinations }: RuleRequest): Promise<void> {
  const known = [ENVIRONMENT_DESTINATION, ...(await storedDestinations(db, project)).map(({ id }) => id)];
  const unknown = destinations?.find((destination) => !known.includes(destination));
  if (unknown !== undefined)
    throw new ApiError(400, `destinations: this project has none with the id ${unknown}`);
}

export async function deleteRule(db: Database, project: string, id: string): Promise<void> {
  const { count } = await db.writeModels((models) => models.alertRule.deleteMany({ where: { project, id } }));
  if (count === 0 && id !== BUILT_IN_RULE) throw noSuchRule();
}
