import sql from "sql-template-tag";
import { commonest } from "../../schema/advice/case";
import { nearestName } from "../../schema/nearest";
import type { Reader } from "../db/database";
import { conversationCalls } from "./conversation-calls";
import type { JudgedRow } from "./judged-calls";

const FOLLOWED = 5;
/** A tool that the model turned to next needs less likeness of name than any other. */
const FAINTLY_SIMILAR = 0.2;

/** The real tool that an invented name stands for: the one that then took the same input, or the nearest by name. */
export async function meantTool(
  db: Reader,
  project: string,
  invented: string,
  failures: JudgedRow[],
): Promise<string | undefined> {
  const turnedTo: { tool: string; isSameInput: boolean }[] = [];
  for (const failure of failures.slice(0, FOLLOWED)) {
    const { calls } = await conversationCalls(db, project, failure.conversation, {
      after: failure,
      limit: 3,
    });
    const next = calls.find(({ call }) => !call.class)?.call;
    if (next)
      turnedTo.push({
        tool: next.tool,
        isSameInput: failure.input !== "{}" && JSON.stringify(next.input) === failure.input,
      });
  }
  const real = await db.query<{ name: string }>(sql`
    SELECT tool AS name FROM tool_versions WHERE project = ${project} AND definition IS NOT NULL
    UNION SELECT name FROM tools t WHERE project = ${project} AND NOT EXISTS (
      SELECT 1 FROM problems p WHERE p.project = t.project AND p.tool = t.name AND p.cause = 'unknown_tool')
    ORDER BY name`);
  const others = (names: string[]) => names.filter((name) => name !== invented);
  const next = others(turnedTo.map(({ tool }) => tool));
  return (
    commonest(others(turnedTo.flatMap(({ tool, isSameInput }) => (isSameInput ? tool : [])))) ??
    nearestName(invented, next) ??
    nearestName(invented, others(real.map(({ name }) => name))) ??
    nearestName(invented, next, FAINTLY_SIMILAR)
  );
}
