import type { FailureClass } from "../core/classes";
import { classify } from "../core/classify";
import { toolNameOf, type Message, type ToolCall } from "../formats/message";
import { findReturnedFailure } from "./returned-failure";
import { classOfErrorText } from "./wording/error-text";

/** A call that a history holds with its result. */
export interface PastCall {
  toolUseId: string;
  tool: string;
  input: unknown;
  content: unknown;
  text: string;
  isError: boolean;
}

/** The answered calls of each turn. `sinceUser` has those after the last thing that the user said. */
export function turnsIn(history: readonly Message[]): { all: PastCall[][]; sinceUser: PastCall[][] } {
  const asked = new Map<string, ToolCall>();
  const all = history.map(({ parts }) =>
    parts.flatMap((part): PastCall[] => {
      if (part.kind === "call") asked.set(part.id, part);
      if (part.kind !== "result" || part.isRunning) return [];
      const call = asked.get(part.callId);
      if (!call || call.runsOnServer) return [];
      const { content, text, isError, outcome } = part;
      const tool = toolNameOf(call);
      return [
        { toolUseId: call.id, tool, input: call.input, content, text, isError: outcome?.isError ?? isError },
      ];
    }),
  );
  return { all, sinceUser: all.slice(history.findLastIndex(isFromUser) + 1) };
}

/** The class that the dispatcher gave the call, as far as the result's text shows it. */
export function classOfPast({ tool, input, text, isError }: PastCall): FailureClass | undefined {
  if (!isError) return findReturnedFailure({ tool, input, text })?.class;
  // A tool's own `next` advice hides the class, so `not_found` is recognised from the message.
  const isMiss = () => classify({ tool, isError, message: text }) === "not_found";
  return classOfErrorText(text) ?? (isMiss() ? "not_found" : "unknown");
}

/** Text beside tool results does not count: agents put their own reminders there on every turn. */
function isFromUser(message: Message): boolean {
  return message.role === "user" && !message.parts.some((part) => part.kind === "result");
}
