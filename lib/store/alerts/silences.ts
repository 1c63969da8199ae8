import { randomUUID } from "node:crypto";
import type { Silence, SilenceRequest } from "../../api/alerts";
import { ApiError } from "../../api/errors";
import { MINUTE } from "../../core/durations";
import { formatTime } from "../../core/time";
import type { Database } from "../db/database";
import { listRules } from "./rules";

/** Those that have not expired, the soonest to expire first. */
export async function listSilences(db: Database, project: string, now: number): Promise<Silence[]> {
  const rows = await db.readModels(({ alertSilence }) =>
    alertSilence.findMany({
      where: { project, endsAt: { gt: now } },
      omit: { project: true },
      orderBy: [{ endsAt: "asc" }, { id: "asc" }],
    }),
  );
  return rows.map(({ endsAt, ...silence }) => ({ ...silence, until: formatTime(Number(endsAt)) }));
}

export async function createSilence(db: Database, request: SilenceRequest, now: number): Promise<Silence> {
  const { project, rule, toolPattern, minutes, reason = null } = request;
  if (rule !== null && !(await listRules(db, project)).some(({ id }) => id === rule))
    throw new ApiError(400, "rule: this project has no alert rule with that id");
  const silence = { id: randomUUID(), rule, toolPattern, reason };
  const endsAt = now + minutes * MINUTE;
  await db.writeModels(async (models) => {
    await models.alertSilence.deleteMany({ where: { project, endsAt: { lte: now } } });
    await models.alertSilence.create({ data: { ...silence, project, endsAt } });
  });
  return { ...silence, until: formatTime(endsAt) };
}

export async function deleteSilence(db: Database, project: string, id: string): Promise<void> {
  const { count } = await db.writeModels((models) =>
    models.alertSilence.deleteMany({ where: { project, id } }),
  );
  if (count === 0) throw new ApiError(404, "This project has no silence with that id.");
}
