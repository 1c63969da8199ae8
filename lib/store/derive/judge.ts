import type { CallViolation } from "../../api/calls";
import type { Cause } from "../../core/causes";
import { blameOf, type FailureClass } from "../../core/classes";
import { classify, type ClassifiableCall } from "../../core/classify";
import { hashOf } from "../../core/ids";
import { messageTemplate } from "../../core/template";
import { cut, wellFormed } from "../../core/text";
import type { Checker } from "../../schema/checker";
import type { Recorded } from "../../schema/fields";
import { reportedViolations } from "../../schema/reported";
import { withPatterns } from "../../schema/study/pattern";
import type { Violation } from "../../schema/violation";
import { recordedOf, type CallRow } from "../call-row";
import type { Knowledge } from "./knowledge";
import { classWithout } from "./misread";
import type { Judgement } from "./verdict";

/** Raise this when a rule changes what is derived: stored failures are then judged again at start. */
export const RULES_VERSION = 2;

const MAX_VIOLATIONS = 20;

export interface ProblemRow {
  id: string;
  kind: "group" | "finding";
  tool: string;
  class: FailureClass | null;
  template: string | null;
  cause: Cause | null;
  path: string | null;
}

export interface Judged {
  judgement: Judgement;
  problems: ProblemRow[];
}

type Failure = ClassifiableCall & Partial<Recorded>;

const problemId = (...parts: string[]): string => hashOf(...parts).slice(0, 16);

export function findingId(tool: string, cause: Cause, path: string): string {
  return problemId("finding", tool, cause, path);
}

/** Gives a failure its class, its error group and its findings. */
export function judge(row: CallRow, knowledge: Knowledge): Judged {
  const call = failureOf(row);
  const { tool } = row;
  const checker = knowledge.checkerFor(row);
  const ruled = ruledClass(call, checker);
  const found = violationsIn(call, ruled, checker);
  const isSettledBySchema = found.length > 0 && !call.class && (ruled === "unknown" || ruled === "internal");
  const settled = isSettledBySchema ? "invalid_input" : ruled;

  const template = wellFormed(messageTemplate({ ...call, class: ruled }));
  const groupOf = (failureClass: FailureClass): string => problemId("group", tool, failureClass, template);
  const groupId = groupOf(settled);
  // A correction made before the schema arrived names the group that the failure was in then.
  const corrected = knowledge.corrections.get(groupId) ?? knowledge.corrections.get(groupOf(ruled));
  const shown = corrected ?? settled;

  const seen = corrected ? violationsIn(call, corrected, checker) : found;
  const patterns =
    call.input !== undefined && mayBlameSchema(shown) ? knowledge.patterns.get(tool) : undefined;
  const failure = { input: call.input, altered: call.altered, group: groupId, class: shown };
  const violations = withPatterns(failure, seen, patterns ?? []).map(
    ({ cause, path, pointer, sentAs, allowed }): CallViolation => {
      const cleanPath = cut(wellFormed(path), 1_000);
      return { finding: findingId(tool, cause, cleanPath), cause, path: cleanPath, pointer, sentAs, allowed };
    },
  );
  return {
    judgement: {
      class: shown,
      groupId,
      violations: violations.length > 0 ? JSON.stringify(violations) : null,
    },
    problems: [
      { id: groupId, kind: "group", tool, class: shown, template, cause: null, path: null },
      ...violations.map(({ finding, cause, path }): ProblemRow => ({
        id: finding,
        kind: "finding",
        tool,
        class: null,
        template: null,
        cause,
        path,
      })),
    ],
  };
}

/** What the rules read of a call. Every key is set, so that V8 compiles them for one shape. */
function failureOf(row: CallRow): Failure {
  const recorded = recordedOf(row);
  return {
    tool: row.sentTool ?? row.tool,
    isError: row.isError,
    class: row.senderClass ?? undefined,
    message: row.message ?? undefined,
    errorCode: row.errorCode ?? undefined,
    httpStatus: row.httpStatus ?? undefined,
    stopReason: row.stopReason ?? undefined,
    source: row.source ?? undefined,
    input: recorded?.input,
    altered: recorded?.altered,
  };
}

function ruledClass(call: Failure, checker: Checker | undefined): FailureClass {
  const ruled = classify(call) ?? "unknown";
  if (call.class || call.input === undefined || blameOf(ruled) !== "environment") return ruled;
  const violations = checker?.check(call.input, call.altered) ?? [];
  return violations.length > 0 ? (classWithout(call, violations) ?? ruled) : ruled;
}

/** What a validator says of a failure: ours, or else the one that wrote the error. */
export function violationsIn(
  call: Pick<Failure, "input" | "altered" | "message">,
  failureClass: FailureClass,
  checker: Checker | undefined,
): Violation[] {
  if (failureClass === "unknown_tool") {
    return [{ cause: "unknown_tool", path: "", pointer: "", allowed: "the name of a tool that exists" }];
  }
  const { input, altered, message = "" } = call;
  if (input === undefined || !mayBlameSchema(failureClass)) return [];
  if (checker?.usable) return checker.check(input, altered).slice(0, MAX_VIOLATIONS);
  return failureClass === "invalid_input" ? reportedViolations(message, { input, altered }) : [];
}

/** A cut-off message, an outage, a refusal or a failed command says nothing about the schema. */
export function mayBlameSchema(failureClass: FailureClass): boolean {
  if (failureClass === "truncated") return false;
  return blameOf(failureClass) === "input" || failureClass === "internal" || failureClass === "unknown";
}
