import { MINUTE } from "../core/durations";
import type { CallEvent, ToolDefinition } from "../core/event";
import { hashOf, isGloballyUniqueId } from "../core/ids";
import { isObject, type JsonObject } from "../core/json";
import { findUnflaggedFailure } from "../core/unflagged";
import { asText, textOf } from "../messages/blocks";
import { definitionsOf } from "../messages/definitions";
import { RecentMap } from "../messages/recent-map";
import { objectsIn } from "./json/lists";
import { toAnthropicTool } from "./tools-file";

export interface McpSink {
  /** The event is not yet cleaned. */
  record(event: CallEvent): void;
  /** Gives the definition's version. */
  define(definition: ToolDefinition): string;
}

type Outcome = Pick<CallEvent, "isError" | "class" | "message" | "errorCode">;
type OpenCall = Omit<CallEvent, keyof Outcome>;

const IDLE_LIMIT = 30 * MINUTE;
const REMEMBERED = 10_000;

/** `1` and `"1"` are different ids. */
const keyOf = (id: unknown) =>
  typeof id === "string" || typeof id === "number" ? `${typeof id} ${id}` : undefined;

/** Follows the JSON-RPC messages between an MCP client and server, of either generation, and gives their calls. */
export class McpSession {
  readonly #sink: McpSink;
  readonly #now: () => number;
  /** Random, since request ids repeat from one session to the next. */
  readonly #salt: string;
  /** These three are by the id of the client's request. */
  readonly #calls = new Map<string, OpenCall>();
  readonly #listings = new RecentMap<true>(REMEMBERED);
  readonly #taskRequests = new RecentMap<{ method: string; taskId: string }>(REMEMBERED);
  readonly #tasks = new RecentMap<OpenCall>(REMEMBERED);
  readonly #versions = new Map<string, string>();
  #conversation = "";
  #turn: string | undefined;
  #seq = 0;
  #made = 0;
  #lastActive = -Infinity;

  constructor(sink: McpSink, now: () => number, salt: string) {
    this.#sink = sink;
    this.#now = now;
    this.#salt = salt;
  }

  fromClient({ id, method, params: given }: JsonObject): void {
    const params = isObject(given) ? given : {};
    if (method === "notifications/cancelled") return this.#cancel(params);
    const key = keyOf(id);
    // Without a method it answers the server, whose ids are its own.
    if (key === undefined || typeof method !== "string") return;
    if (method === "tools/list") this.#listings.set(key, true);
    else if (method === "tools/call") this.#open(key, String(id), params);
    else if (typeof params.taskId === "string")
      this.#taskRequests.set(key, { method, taskId: params.taskId });
  }

  fromServer(message: JsonObject): void {
    const key = keyOf(message.id);
    if (key === undefined || "method" in message) return;
    const result = isObject(message.result) ? message.result : {};
    if (this.#listings.get(key)) {
      this.#listings.delete(key);
      for (const tool of definitionsOf(objectsIn(result.tools).map(toAnthropicTool)))
        this.#versions.set(tool.name, this.#sink.define(tool));
    }
    this.#followTask(key, message, result);

    const call = this.#take(key);
    // After `input_required` the client repeats the call under a new id, and that one counts.
    if (!call || result.resultType === "input_required") return;
    const taskId = asText(
      isObject(result.task) ? result.task.taskId : result.resultType === "task" && result.taskId,
    );
    if (taskId) this.#tasks.set(taskId, call);
    else this.#close(call, outcomeOf(call, message));
  }

  /** The server has gone, so no open call will be answered. */
  end(outcome: Pick<Outcome, "class" | "message">): void {
    for (const call of this.#calls.values()) this.#close(call, { isError: true, ...outcome });
    this.#calls.clear();
  }

  #open(key: string, requestId: string, { name, arguments: input = {}, _meta }: JsonObject): void {
    const now = this.#now();
    // Claude Code names the model's call, which its transcript and telemetry then share.
    const toolUseId = asText(isObject(_meta) && _meta["claudecode/toolUseId"]) ?? requestId;
    const id = isGloballyUniqueId(toolUseId) ? toolUseId : hashOf(this.#salt, this.#made++);
    if (now - this.#lastActive >= IDLE_LIMIT) {
      this.#conversation = id;
      this.#turn = undefined;
      this.#seq = 0;
    }
    this.#lastActive = now;
    if (this.#calls.size >= REMEMBERED) this.#calls.delete(this.#calls.keys().next().value!);
    const tool = asText(name) ?? "(unnamed)";
    this.#calls.set(key, {
      id,
      tool,
      conversation: this.#conversation,
      at: new Date(now).toISOString(),
      input,
      toolUseId,
      toolVersion: this.#versions.get(tool),
      // Calls with no answer between them were asked for together.
      turn: (this.#turn ??= id),
      seq: this.#seq++,
      source: "mcp-proxy",
    });
  }

  #take(key: string): OpenCall | undefined {
    const call = this.#calls.get(key);
    if (this.#calls.delete(key)) this.#turn = undefined;
    return call;
  }

  #cancel({ requestId, reason }: JsonObject): void {
    const call = this.#take(keyOf(requestId) ?? "");
    const message = asText(reason) ?? "The client cancelled the call.";
    // A client that gives up waiting says so only in the reason.
    if (call)
      this.#close(call, {
        isError: true,
        class: /time(d)? ?out/i.test(message) ? "timeout" : "cancelled",
        message,
      });
  }

  /** A call that became a task ends when the client learns how the task did. */
  #followTask(key: string, response: JsonObject, task: JsonObject): void {
    const request = this.#taskRequests.get(key);
    this.#taskRequests.delete(key);
    const call = request && this.#tasks.get(request.taskId);
    if (!call) return;
    const message = asText(task.statusMessage);
    let outcome: Outcome;
    if (request.method === "tasks/result") outcome = outcomeOf(call, response);
    else if (task.result || task.error) outcome = outcomeOf(call, task);
    else if (task.status === "failed") outcome = { isError: true, message };
    else if (task.status === "cancelled") outcome = { isError: true, class: "cancelled", message };
    else return;
    this.#tasks.delete(request.taskId);
    this.#close(call, outcome);
  }

  #close(call: OpenCall, outcome: Outcome): void {
    this.#lastActive = this.#now();
    this.#sink.record({
      ...call,
      ...outcome,
      durationMs: Math.max(this.#lastActive - Date.parse(call.at), 0),
    });
  }
}

function outcomeOf({ tool, input }: OpenCall, { result, error }: JsonObject): Outcome {
  if (isObject(error)) {
    const errorCode = typeof error.code === "number" ? String(error.code) : undefined;
    return { isError: true, errorCode, message: asText(error.message) };
  }
  const { content, structuredContent, isError } = isObject(result) ? result : ({} as JsonObject);
  const text = textOf(content) || textOf(structuredContent);
  return isError === true
    ? { isError, message: text }
    : { isError: false, ...findUnflaggedFailure({ tool, input, text }) };
}
