import type { Row, Transaction } from "../db/database";
import { isIn, upsertRows } from "../db/rows";

/** Advice quotes inputs, so it is stored only for a finding that has failures, and goes with the last of them. */
export async function storeFindings(
  tx: Transaction,
  project: string,
  findings: Row<"findings">[],
): Promise<void> {
  const problems = await tx
    .selectFrom("problems")
    .select("id")
    .where("project", "=", project)
    .where((eb) =>
      isIn(
        eb.ref("id"),
        findings.map(({ id }) => id),
      ),
    )
    .execute();
  const hasFailures = new Set(problems.map(({ id }) => id));
  await upsertRows(
    tx,
    "findings",
    project,
    findings.filter(({ id }) => hasFailures.has(id)),
    { key: ["id"] },
  );
}
