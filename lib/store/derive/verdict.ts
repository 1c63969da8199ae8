import type { CallViolation } from "../../api/calls";
import type { FailureClass } from "../../core/classes";
import type { Table } from "../db/table";
import type { CallFacts } from "../call-row";

/** What the rules make of one failure, taken alone. */
export interface Judgement {
  class: FailureClass | null;
  groupId: string | null;
  /** JSON of its `CallViolation`s, or null for none. */
  violations: string | null;
}

/** A call's judgement, and its place among its conversation's other calls of the same tool. */
export interface Verdict extends Judgement {
  runId: string | null;
  isRetry: boolean;
  startsLoop: boolean;
  /** For a failure, the model's next call of the tool. */
  nextId: string | null;
  nextWorked: boolean;
  /** The problems that this call is the first of its turn to have, so that a turn counts once for each. */
  leads: string | null;
}

/** The verdict on a plain success, which is not stored. */
export const NO_VERDICT: Verdict = {
  class: null,
  groupId: null,
  violations: null,
  runId: null,
  isRetry: false,
  startsLoop: false,
  nextId: null,
  nextWorked: false,
  leads: null,
};

/** A call whose verdict changes. A new call has no `before`, and a removed one no `after`. */
export interface Change {
  call: CallFacts;
  before: Verdict | undefined;
  after: Verdict | undefined;
}

export type VerdictRow = Verdict & Pick<CallFacts, "id" | "tool" | "conversation" | "at" | "seq">;

export const VERDICTS: Table<VerdictRow> = {
  name: "verdicts",
  key: ["id"],
  columns: {
    id: "TEXT",
    tool: "TEXT",
    conversation: "TEXT",
    at: "BIGINT",
    seq: "BIGINT",
    class: "TEXT",
    groupId: "TEXT",
    runId: "TEXT",
    isRetry: "BOOLEAN",
    startsLoop: "BOOLEAN",
    nextId: "TEXT",
    nextWorked: "BOOLEAN",
    leads: "TEXT",
    violations: "TEXT",
  },
};

const VERDICT_FIELDS = Object.keys(NO_VERDICT) as (keyof Verdict)[];

export function isSameVerdict(a: Verdict, b: Verdict): boolean {
  return a === b || VERDICT_FIELDS.every((field) => a[field] === b[field]);
}

export function violationsOf({ violations }: Pick<Judgement, "violations">): CallViolation[] {
  return violations === null ? [] : (JSON.parse(violations) as CallViolation[]);
}

/** The ids of a failure's error group and findings. */
export function problemsOf(judgement: Judgement): string[] {
  if (judgement.groupId === null) return [];
  return [judgement.groupId, ...new Set(violationsOf(judgement).map(({ finding }) => finding))];
}
