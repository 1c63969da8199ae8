import { SECOND } from "../../core/durations";
import { asText, type JsonObject } from "../../core/json";
import type { Outcome } from "../message";
import { outcomeOfResponse } from "./outcome";

interface Task<Call> {
  call: Call;
  /** Set when a status says that the task has ended. Its result may still come with more detail. */
  ended?: { outcome: Outcome; at: number };
}

/** How long a task that has ended waits for the client to fetch its result. */
const RESULT_WAIT = 2 * SECOND;
const MAX_TASKS = 10_000;

/** The calls that became tasks, until they end. */
export class McpTasks<Call extends { tool: string; input?: unknown }> {
  readonly #tasks = new Map<unknown, Task<Call>>();
  readonly #close: (call: Call, outcome: Outcome, at: number) => void;

  constructor(close: (call: Call, outcome: Outcome, at: number) => void) {
    this.#close = close;
  }

  open(taskId: string, call: Call, now: number): void {
    if (this.#tasks.size >= MAX_TASKS) {
      const message = "The client never learned how the task ended.";
      this.#end(this.#tasks.keys().next().value, { isError: true, class: "cancelled", message }, now);
    }
    this.#tasks.set(taskId, { call });
  }

  /** Takes a task's state, from a handle, a poll, a list or a notification. */
  update(taskId: unknown, state: JsonObject, now: number): void {
    const task = this.#tasks.get(taskId);
    if (!task) return;
    if (state.result || state.error) return this.answer(taskId, state, now);
    const outcome = outcomeOfStatus(state);
    if (outcome) task.ended = { outcome, at: task.ended?.at ?? now };
  }

  /** Takes the task's result or error. */
  answer(taskId: unknown, response: JsonObject, now: number): void {
    const task = this.#tasks.get(taskId);
    if (!task) return;
    const { call, ended } = task;
    // A cancelled task's error only means that there is no result, so the class stays `cancelled`.
    const isCancelled =
      response.error && (ended?.outcome.class === "cancelled" || response.status === "cancelled");
    const outcome = outcomeOfResponse(call, response);
    this.#tasks.delete(taskId);
    this.#close(call, isCancelled ? { ...outcome, class: "cancelled" } : outcome, ended?.at ?? now);
  }

  /** Closes the tasks whose result was not fetched in time. */
  tick(now: number): void {
    for (const [taskId, { ended }] of this.#tasks)
      if (ended && now - ended.at >= RESULT_WAIT) this.#end(taskId, ended.outcome, now);
  }

  /** Closes every task. `outcome` is for those that have not ended. */
  endAll(outcome: Outcome, now: number): void {
    for (const taskId of this.#tasks.keys()) this.#end(taskId, outcome, now);
  }

  #end(taskId: unknown, otherwise: Outcome, now: number): void {
    const { call, ended } = this.#tasks.get(taskId)!;
    this.#tasks.delete(taskId);
    this.#close(call, ended?.outcome ?? otherwise, ended?.at ?? now);
  }
}

function outcomeOfStatus({ status, statusMessage }: JsonObject): Outcome | undefined {
  const message = asText(statusMessage);
  if (status === "completed") return { isError: false };
  if (status === "failed") return { isError: true, message };
  if (status !== "cancelled") return undefined;
  return { isError: true, class: "cancelled", message: message ?? "The task was cancelled." };
}
