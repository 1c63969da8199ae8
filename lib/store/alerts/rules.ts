import { randomUUID } from "node:crypto";
import sql from "sql-template-tag";
import {
  BUILT_IN_RULE,
  ENVIRONMENT_DESTINATION,
  ruleRequest,
  type AlertRule,
  type RuleRequest,
} from "../../api/alerts";
import { ApiError } from "../../api/errors";
import { formatTime } from "../../core/time";
import type { Database, Reader } from "../db/database";
import { storedDestinations } from "./destinations";
import { lastRound } from "./rounds";

const MAX_RULES = 100;
const noSuchRule = () => new ApiError(404, "This project has no alert rule with that id.");

/** A project's rules, the built-in one first. */
export async function listRules(db: Reader, project: string): Promise<AlertRule[]> {
  const rows = await db.query<{ id: string; settings: string; createdAt: number }>(
    sql`SELECT id, settings, created_at FROM alert_rules WHERE project = ${project} ORDER BY created_at, id`,
  );
  const { errors } = await lastRound(db, project);
  const stored = rows.map(({ id, settings, createdAt }) => ({
    ...(JSON.parse(settings) as RuleRequest),
    id,
    createdAt: formatTime(createdAt),
  }));
  const builtIn = stored.find(({ id }) => id === BUILT_IN_RULE) ?? {
    ...ruleRequest.parse({ project, kind: "retry_spike", name: "Retry spike" }),
    id: BUILT_IN_RULE,
    createdAt: null,
  };
  return [builtIn, ...stored.filter((rule) => rule !== builtIn)].map((rule) => ({
    ...rule,
    error: errors[rule.id] ?? null,
  }));
}

export async function createRule(db: Database, request: RuleRequest, now: number): Promise<AlertRule> {
  if ((await listRules(db, request.project)).length >= MAX_RULES)
    throw new ApiError(400, `A project may have ${MAX_RULES} alert rules at most.`);
  return putRule(db, randomUUID(), request, now);
}

export async function updateRule(
  db: Database,
  id: string,
  request: RuleRequest,
  now: number,
): Promise<AlertRule> {
  const rule = (await listRules(db, request.project)).find((other) => other.id === id);
  if (!rule) throw noSuchRule();
  if (rule.kind !== request.kind) throw new ApiError(400, `kind: must stay ${rule.kind}`);
  return putRule(db, id, request, rule.createdAt === null ? now : Date.parse(rule.createdAt));
}

async function putRule(
  db: Database,
  id: string,
  request: RuleRequest,
  createdAt: number,
): Promise<AlertRule> {
  const known = [
    ENVIRONMENT_DESTINATION,
    ...(await storedDestinations(db, request.project)).map((known) => known.id),
  ];
  const unknown = request.destinations?.find((destination) => !known.includes(destination));
  if (unknown !== undefined)
    throw new ApiError(400, `destinations: this project has none with the id ${unknown}`);
  await db.write((tx) =>
    tx.execute(sql`
      INSERT INTO alert_rules (project, id, settings, created_at)
      VALUES (${request.project}, ${id}, ${JSON.stringify(request)}, ${createdAt})
      ON CONFLICT (project, id) DO UPDATE SET settings = excluded.settings`),
  );
  return { ...request, id, createdAt: formatTime(createdAt), error: null };
}

export async function deleteRule(db: Database, project: string, id: string): Promise<void> {
  const { count } = await db.writeModels((models) => models.alertRule.deleteMany({ where: { project, id } }));
  if (count === 0 && id !== BUILT_IN_RULE) throw noSuchRule();
}
