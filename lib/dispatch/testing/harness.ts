import { randomBytes } from "node:crypto";
import { onTestFinished } from "vitest";
import { startReceiver } from "../../recorder/testing/receiver";
import type { Clock } from "../clock";
import { defineTool, type Tool, type ToolOptions } from "../define-tool";
import { createDispatcher, type DispatcherOptions } from "../dispatcher";

let made = 0;

/** An id as a provider makes them. */
export const fullId = () => `toolu_01${randomBytes(32).toString("base64").replace(/\W/g, "").slice(0, 22)}`;

export const use = (name: string, input: unknown = {}, id = `toolu_${++made}`) => ({
  type: "tool_use",
  id,
  name,
  input,
});
export const asking = (...content: object[]) => ({
  id: `msg_${++made}`,
  role: "assistant",
  stop_reason: "tool_use",
  content,
});

type Options = ToolOptions<object, Record<string, unknown>>;

/** A tool named `lookup` that takes any object. */
export function toolThat(run: Options["run"], options: Partial<Options> = {}): Tool {
  return defineTool({ name: "lookup", inputSchema: { type: "object" }, run, ...options });
}

export const throwing = (thrown: unknown) => () => Promise.reject(thrown);
export const hanging = () => new Promise(() => {});

/** Skips to the next timer whenever nothing else is ready to run. */
export function skippingClock(): Clock {
  let now = Date.UTC(2031, 0, 2);
  const timers = new Set<{ due: number; callback(): void }>();
  let isAdvancing = false;
  function advance(): void {
    const [next] = [...timers].sort((a, b) => a.due - b.due);
    isAdvancing = next !== undefined;
    if (!next) return;
    timers.delete(next);
    now = next.due;
    next.callback();
    setImmediate(advance);
  }
  return {
    now: () => now,
    random: () => 0.5,
    after(ms, callback) {
      const timer = { due: now + ms, callback };
      timers.add(timer);
      if (!isAdvancing) setImmediate(advance);
      isAdvancing = true;
      return () => void timers.delete(timer);
    },
  };
}

/** A dispatcher that records to a server of its own, until the test ends. */
export async function harness(tools: Tool[], options: Partial<DispatcherOptions> = {}) {
  const receiver = await startReceiver();
  const warnings: string[] = [];
  const dispatcher = createDispatcher({
    tools,
    url: receiver.url,
    onWarning: (text) => warnings.push(text),
    ...options,
  });
  onTestFinished(async () => void (await dispatcher.close(), await receiver.close()));
  const conversation = dispatcher.conversation("ticket");
  return {
    dispatcher,
    conversation,
    receiver,
    warnings,
    /** One turn with one call of the first tool. */
    call: async (input: unknown = {}) =>
      (await conversation.dispatch(asking(use(tools[0]!.name, input))))!.content[0]!,
    events: async () => (await dispatcher.flush(), receiver.events().sort((a, b) => a.seq! - b.seq!)),
  };
}
