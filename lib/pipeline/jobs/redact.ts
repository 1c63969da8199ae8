// Redacts, by today's rules, what was stored under older ones. A migration asks for it with a `redact` job.
import { cleanDefinition } from "../../core/clean-definition";
import { cleanEvent } from "../../core/clean-event";
import type { ToolDefinition } from "../../core/event";
import { defaultRedactor } from "../../core/redact";
import { isFailure, isSameRow, toEvent, toRow, type CallRow } from "../../store/call-row";
import { callsAfter, replaceCalls } from "../../store/calls";
import { requestWipe } from "../../store/db/wipe";
import { dropEmptyProblems } from "../../store/derived/problems";
import { loadStoredCalls } from "../../store/derived/threads";
import { setMatchers } from "../../store/derived/tools";
import { rewriteAlerts, rewriteDefinitions } from "../../store/retention/rewrite";
import type { Step } from "./job";
import { requestProjectJob, requestReprocessing } from "./requests";

const STEP_CALLS = 500;

export const redactCallsStep: Step =
  async ({ project, cursor, requestedAt }) =>
  async (tx) => {
    const calls = await callsAfter(tx, project, cursor ?? "", STEP_CALLS);
    const inputless = await loadStoredCalls(
      tx,
      project,
      calls.filter(mayQuoteUnrecordedInput).map(({ id }) => id),
    );
    const classOf = new Map(inputless.map(({ call, classification }) => [call.id, classification.class]));
    const changed = calls.flatMap((call) => {
      const senderClass = call.senderClass ?? classOf.get(call.id) ?? null;
      const clean = redacted(
        classOf.has(call.id) ? { ...call, senderClass, message: null, detail: null } : call,
      );
      return isSameRow(call, clean) ? [] : clean;
    });
    await replaceCalls(tx, project, changed, changed);

    // Matchers quote the values of inputs, and a group's template is a piece of a message.
    const tools = [...new Set(changed.map(({ tool }) => tool))];
    for (const tool of tools) await setMatchers(tx, project, tool, null);
    await requestReprocessing(tx, project, tools, requestedAt);

    const last = calls[STEP_CALLS - 1];
    if (last) return { cursor: last.id };
    await requestProjectJob(tx, project, "redact-groups", requestedAt);
    return "done";
  };

/** Runs once the failures are in the groups of their redacted messages. */
export const redactTheRestStep: Step =
  async ({ project }) =>
  async (tx) => {
    await rewriteAlerts(tx, project, (json) =>
      JSON.stringify(JSON.parse(json), (_key, value: unknown) =>
        typeof value === "string" ? defaultRedactor.text(value) : value,
      ),
    );
    await rewriteDefinitions(tx, project, (json) =>
      JSON.stringify(cleanDefinition(JSON.parse(json) as ToolDefinition)),
    );
    await dropEmptyProblems(tx, project);
    await requestWipe(tx);
    return "done";
  };

/** The library leaves out a failure's input only under `recordInputs: "never"`. */
function mayQuoteUnrecordedInput(call: CallRow): boolean {
  return (
    isFailure(call) &&
    call.input === null &&
    call.toolUseId !== null &&
    ["dispatch", "middleware", "mcp-proxy"].includes(call.source ?? "")
  );
}

function redacted(call: CallRow): CallRow {
  const { input, altered, message, detail, errorCode, requestId } = toRow(
    cleanEvent(toEvent(call, call.senderClass)),
  );
  return { ...call, input, altered, message, detail, errorCode, requestId };
}
