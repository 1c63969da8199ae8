import type { FailureClass } from "./classes";

export interface ToolResult {
  tool: string;
  input?: unknown;
  /** The whole text of a result that was not flagged as an error. */
  text: string;
}

export interface UnflaggedFailure {
  class: FailureClass;
  message: string;
}

/** The failure that a tool returned as if it were a result, if it did. */
export function findUnflaggedFailure({ text }: ToolResult): UnflaggedFailure | undefined {
  return text.startsWith("Error: ") ? { class: "unknown", message: text } : undefined;
}
