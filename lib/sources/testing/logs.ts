import { assistant, call, fullId, result, user } from "../../formats/testing/messages";

export const jsonLines = (records: unknown[]) =>
  records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** The two records of one call in a Claude Code transcript. It fails if `error` is given. */
export function transcriptCall(name: string, error?: string, input: unknown = {}) {
  const id = fullId(name);
  const common = { sessionId: "s1", timestamp: "2025-01-02T03:04:05.000Z" };
  return [
    { ...common, type: "assistant", message: { id: `msg_${name}`, ...assistant(call(id, "lookup", input)) } },
    {
      ...common,
      type: "user",
      message: user(result(id, error ?? "fine", { is_error: error !== undefined })),
    },
  ] as const;
}
