import sql from "sql-template-tag";
import type { Reader, Transaction } from "../db/database";

export interface Round {
  /** Zero if the project has never been evaluated. */
  evaluatedAt: number;
  /** Why rules could not be evaluated, by their ids. */
  errors: Record<string, string>;
}

export async function lastRound(db: Reader, project: string): Promise<Round> {
  const [row] = await db.query<{ evaluatedAt: number; errors: string }>(
    sql`SELECT evaluated_at, errors FROM alert_rounds WHERE project = ${project}`,
  );
  return { evaluatedAt: row?.evaluatedAt ?? 0, errors: JSON.parse(row?.errors ?? "{}") as Round["errors"] };
}

/** Records a round, unless another server has recorded one since `previous`. Tells whether it did. */
export async function claimRound(
  tx: Transaction,
  project: string,
  previous: Round,
  round: Round,
): Promise<boolean> {
  const claimed = await tx.execute(sql`
    INSERT INTO alert_rounds (project, evaluated_at, errors)
    VALUES (${project}, ${round.evaluatedAt}, ${JSON.stringify(round.errors)})
    ON CONFLICT (project) DO UPDATE SET evaluated_at = excluded.evaluated_at, errors = excluded.errors
    WHERE alert_rounds.evaluated_at = ${previous.evaluatedAt}`);
  return claimed > 0;
}

/** The projects that have something to evaluate: data since `since`, a rule of their own, an active alert or an error. */
export async function watchedProjects(db: Reader, since: number): Promise<string[]> {
  const rows = await db.query<{ project: string }>(sql`
    SELECT name AS project FROM projects p WHERE received_at >= ${since}
      OR EXISTS (SELECT 1 FROM alerts a WHERE a.project = p.name AND a.state IN ('pending', 'firing'))
    UNION SELECT project FROM alert_rules
    UNION SELECT project FROM alert_rounds WHERE errors <> '{}'`);
  return rows.map(({ project }) => project);
}
