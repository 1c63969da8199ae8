import type { Reader, Transaction } from "../db/database";

export interface Round {
  /** Zero if the project has never been evaluated. */
  evaluatedAt: number;
  /** Why rules could not be evaluated, by their ids. */
  errors: Record<string, string>;
}

export async function lastRound(db: Reader, project: string): Promise<Round> {
  const row = await db
    .selectFrom("alertRounds")
    .selectAll()
    .where("project", "=", project)
    .executeTakeFirst();
  return { evaluatedAt: row?.evaluatedAt ?? 0, errors: JSON.parse(row?.errors ?? "{}") as Round["errors"] };
}

/** Records a round, unless another server has recorded one since `previous`. Tells whether it did. */
export async function claimRound(
  tx: Transaction,
  project: string,
  previous: Round,
  round: Round,
): Promise<boolean> {
  const row = { evaluatedAt: round.evaluatedAt, errors: JSON.stringify(round.errors) };
  const claimed = await tx
    .insertInto("alertRounds")
    .values({ project, ...row })
    .onConflict((conflict) =>
      conflict.column("project").doUpdateSet(row).where("alertRounds.evaluatedAt", "=", previous.evaluatedAt),
    )
    .returning("project")
    .execute();
  return claimed.length > 0;
}

/** The projects that have something to evaluate: data since `since`, a rule of their own, an active alert or an error. */
export async function watchedProjects(db: Reader, since: number): Promise<string[]> {
  const rows = await db
    .selectFrom("projects")
    .select("name as project")
    .where((eb) => {
      const active = eb
        .selectFrom("alerts")
        .select("id")
        .whereRef("alerts.project", "=", "projects.name")
        .where("state", "in", ["pending", "firing"]);
      return eb("receivedAt", ">=", since).or(eb.exists(active));
    })
    .union(db.selectFrom("alertRules").select("project"))
    .union(db.selectFrom("alertRounds").select("project").where("errors", "<>", "{}"))
    .execute();
  return rows.map(({ project }) => project);
}
