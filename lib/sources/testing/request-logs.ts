export interface Script {
  /** The id of the model's nth call. */
  idOf?: (turn: number) => string;
  turns?: number;
  prompt?: string;
  /** The system prompt, or the user's, holds the time. */
  clock?: boolean;
  userClock?: boolean;
  /** How many turns a request keeps, after the first prompt if `pinned`. */
  window?: number;
  pinned?: boolean;
  /** Every call has the same input and result. */
  polls?: boolean;
  fails?: boolean;
  /** Whether records hold the response, and when the first was written, if they say. */
  replies?: boolean;
  start?: number;
  pauseMs?: number;
}

/** The records of one conversation of an agent that logs each Chat Completions request. */
export function chatLog(script: Script = {}): object[] {
  const { idOf = () => "call_0", turns = 20, prompt = "Check the orders.", window = turns, start } = script;
  const callOf = (turn: number) => ({
    role: "assistant",
    tool_calls: [
      { id: idOf(turn), function: { name: "lookup", arguments: `{"page":${script.polls ? 0 : turn}}` } },
    ],
  });
  const resultOf = (turn: number) => ({
    role: "tool",
    tool_call_id: idOf(turn),
    content: script.fails ? "Error: the shop is unavailable" : "fine",
  });
  return Array.from({ length: turns + 1 }, (_, done) => {
    const kept = Array.from({ length: done }, (_, turn) => turn).slice(-window);
    const messages = [
      { role: "system", content: script.clock ? `It is 09:30:${10 + done}.` : "Be brief." },
      ...(done <= window || script.pinned
        ? [{ role: "user", content: script.userClock ? `${prompt} (09:30:${10 + done})` : prompt }]
        : []),
      ...kept.flatMap((turn) => [callOf(turn), resultOf(turn)]),
    ];
    const message = done < turns ? callOf(done) : { role: "assistant", content: "Done." };
    return {
      timestamp: start && new Date(start + done * (script.pauseMs ?? 1_000)).toISOString(),
      request: { model: "m", messages },
      response: script.replies ? { choices: [{ message }] } : undefined,
    };
  });
}
