import sql from "sql-template-tag";
import type { LoopDetail } from "../../api/loops";
import { groupByTurn } from "../../core/runs";
import { tokensOfTurn } from "../../core/tokens";
import type { Reader } from "../db/database";
import { callsById, toJudged } from "./judged-calls";
import { selectLoops } from "./list-loops";

const MAX_CALLS = 200;

export async function loopDetail(
  db: Reader,
  project: string,
  id: string,
  now: number,
): Promise<LoopDetail | undefined> {
  const [loop] = await selectLoops(db, project, sql`r.id = ${id}`, 1, now);
  if (!loop) return undefined;
  const members = await db.query<{ id: string }>(sql`
    SELECT id FROM verdicts WHERE project = ${project} AND run_id = ${id} ORDER BY at + 0, seq, id LIMIT ${MAX_CALLS + 1}`);
  const rows = await callsById(
    db,
    project,
    members.slice(0, MAX_CALLS).map((member) => member.id),
  );
  return {
    loop,
    attempts: groupByTurn(rows).map((turn) => ({ calls: turn.map(toJudged), tokens: tokensOfTurn(turn) })),
    isCut: members.length > MAX_CALLS,
  };
}
