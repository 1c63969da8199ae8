import type { CallEvent } from "../core/event";
import { cut, wellFormed } from "../core/text";
import { LIMITS } from "../core/limits";
import { findUnflaggedFailure } from "../core/unflagged";
import { textOf } from "../messages/blocks";
import type { ToolResultBlock } from "./api-types";
import type { FailingTurns } from "./cap";
import { DEFAULT_CAP } from "./define-tool";
import { execute, modelKeyOf, type Call } from "./execute";
import { mapLimited } from "./map-limited";
import type { Failure, Outcome } from "./outcome";
import type { Runtime, TurnFacts } from "./runtime";
import { errorText } from "./wording/error-text";
import { blocked, capWarning, unknownTool } from "./wording/refusals";
import { withoutInputSecrets } from "../core/mask-values";
import { effectOfCall } from "../core/runs";

export const SOURCE = "dispatch";

export interface TurnCall extends Call {
  tool: string;
  toolset?: string;
  parent?: string;
  seq: number;
}

export interface Turn {
  calls: TurnCall[];
  facts: TurnFacts;
  /** The answer to every call, when the message forbids running any. */
  refusal?: Failure;
  signal?: AbortSignal;
}

interface Finished {
  call: TurnCall;
  outcome: Outcome;
  event: CallEvent;
}

/** Runs and records the calls of one turn, and gives one result for each, in order. */
export async function answerTurn(
  runtime: Runtime,
  failing: FailingTurns,
  turn: Turn,
): Promise<ToolResultBlock[]> {
  const finished = await mapLimited(turn.calls, runtime.concurrency, async (call): Promise<Finished> => {
    const startedAt = runtime.clock.now();
    const outcome = await outcomeOf(runtime, failing, turn, call);
    const event = eventOf(runtime, turn.facts, call, outcome, startedAt);
    runtime.recorder.record(event);
    runtime.shared?.recorded.set(call.toolUseId, call.conversation);
    return { call, outcome, event };
  });
  failing.addTurn(finished.map(({ event }) => event));
  return finished.map(({ call, outcome }) => resultOf(runtime, failing, call, outcome));
}

function outcomeOf(
  runtime: Runtime,
  failing: FailingTurns,
  turn: Turn,
  call: TurnCall,
): Outcome | Promise<Outcome> {
  const tool = runtime.tools.get(call.tool)?.tool;
  const failingTurns = failing.of(call.tool);
  if (failingTurns >= (tool?.cap ?? DEFAULT_CAP).stopAfter)
    return { failure: blocked(call.tool, failingTurns) };
  if (turn.refusal) return { failure: turn.refusal };
  if (!tool) return { failure: unknownTool(call.tool, [...runtime.tools.keys()]) };
  return execute(tool, call, runtime, turn.signal);
}

function eventOf(
  runtime: Runtime,
  facts: TurnFacts,
  call: TurnCall,
  outcome: Outcome,
  startedAt: number,
): CallEvent {
  const { failure } = outcome;
  const known = runtime.tools.get(call.tool);
  const event: CallEvent = {
    id: call.id,
    tool: known ? call.tool : wellFormed(cut(call.tool, LIMITS.nameLength / 2)) || "(unnamed)",
    conversation: call.conversation,
    at: timestamp(startedAt),
    isError: failure !== undefined,
    input: call.input,
    toolUseId: call.toolUseId,
    toolVersion: known?.version,
    turn: facts.turn,
    seq: call.seq,
    stopReason: facts.stopReason,
    model: facts.model,
    usage: facts.usage,
    durationMs: Math.max(Math.round(runtime.clock.now() - startedAt), 0),
    attempts: outcome.attempts,
    parentConversation: call.parent,
    source: SOURCE,
  };
  if (!failure) {
    return Object.assign(
      event,
      findUnflaggedFailure({ tool: call.tool, input: call.input, text: textOf(outcome.content) }),
    );
  }
  const hidesValues = runtime.recorder.settings.recordInputs === "never";
  const cause = (hidesValues && failure.causeWithoutValues) || failure.cause;
  event.class = failure.class;
  // Without the cap's warning, which would split one kind of error into several groups.
  event.message = textFor(runtime, call, { ...failure, cause });
  event.detail = failure.detail;
  event.errorCode = failure.code;
  event.httpStatus = failure.httpStatus;
  event.requestId = failure.requestId;
  return event;
}

function resultOf(
  runtime: Runtime,
  failing: FailingTurns,
  call: TurnCall,
  { content, failure }: Outcome,
): ToolResultBlock {
  const result: ToolResultBlock = { type: "tool_result", tool_use_id: call.toolUseId, content: content! };
  if (call.toolset) result.toolset_name = call.toolset;
  if (!failure) return result;
  const { warnAt, stopAfter } = runtime.tools.get(call.tool)?.tool.cap ?? DEFAULT_CAP;
  const failingTurns = failing.of(call.tool);
  const isWarned = failingTurns >= warnAt && effectOfCall(failure.class) === "fault";
  const warning = isWarned ? capWarning(cut(call.tool, 128), failingTurns, stopAfter) : undefined;
  return { ...result, content: textFor(runtime, call, failure, warning), is_error: true };
}

function textFor(runtime: Runtime, call: TurnCall, failure: Failure, warning?: string): string {
  const tool = runtime.tools.get(call.tool)?.tool;
  const hide = (text: string) => withoutInputSecrets(text, call.input, runtime.redactor);
  return errorText(
    { ...failure, cause: hide(failure.cause), next: failure.next && hide(failure.next) },
    { idempotent: tool?.idempotent, modelKey: tool && modelKeyOf(tool, call.input), warning },
  );
}

let lastTimestamp = { time: NaN, text: "" };

/** Formatting a date is slow, and a busy process starts many calls in one millisecond. */
function timestamp(time: number): string {
  if (time !== lastTimestamp.time) lastTimestamp = { time, text: new Date(time).toISOString() };
  return lastTimestamp.text;
}
