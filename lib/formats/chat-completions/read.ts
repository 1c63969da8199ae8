import type { Usage } from "../../core/event";
import { asText, isObject, objectsIn, parseJson, type JsonObject } from "../../core/json";
import { textOf } from "../content-text";
import { readDefinitions } from "../definitions";
import type { Message, ToolCall, ToolResult, WireFormat } from "../message";
import { toUsage } from "../usage";

/** OpenAI's Chat Completions API, with its older `functions` form. */
export const chatCompletions: WireFormat = {
  source: "openai-chat",
  // A request with no tools or calls looks like one of the Messages API, and either reader gives the same events.
  isRequest: ({ messages, tools, functions }) =>
    objectsIn(messages).some(({ role }) => typeof role === "string") &&
    (functions !== undefined ||
      objectsIn(tools).some((tool) => tool.type === "function") ||
      objectsIn(messages).some(
        (message) => message.tool_calls || message.function_call || isResult(message),
      )),
  readRequest: ({ model, messages, tools, functions }) => ({
    model: asText(model),
    messages: objectsIn(messages).map(readMessage),
    tools: readDefinitions(tools ?? functions),
  }),
  isReply: ({ choices }) => Array.isArray(choices),
  readReply({ id, model, choices, usage }) {
    const { message, finish_reason } = objectsIn(choices)[0] ?? {};
    return {
      ...(isObject(message) ? readMessage(message) : { parts: [] }),
      id: asText(id),
      model: asText(model),
      stopReason: finish_reason === "length" ? "max_tokens" : asText(finish_reason),
      usage: readUsage(usage),
    };
  },
};

function isResult({ role }: JsonObject): boolean {
  return role === "tool" || role === "function";
}

function readMessage(message: JsonObject): Message {
  if (isResult(message)) return { role: "user", parts: readResult(message) };
  const { role, content, tool_calls, function_call } = message;
  const calls = isObject(function_call) ? [{ function: function_call }] : objectsIn(tool_calls);
  return { role: asText(role), parts: [{ kind: "text", text: textOf(content) }, ...calls.flatMap(readCall)] };
}

function readCall(call: JsonObject): ToolCall[] {
  const target = call.function ?? call.custom;
  if (!isObject(target) || typeof target.name !== "string") return [];
  // The `functions` form has no ids, so there the name joins a call to its result.
  const id = call.id ?? target.name;
  if (typeof id !== "string") return [];
  return [{ kind: "call", id, name: target.name, input: target.input ?? readArguments(target.arguments) }];
}

function readResult({ tool_call_id, name, content }: JsonObject): ToolResult[] {
  const callId = tool_call_id ?? name;
  return typeof callId === "string"
    ? [{ kind: "result", callId, content, text: textOf(content), isError: false }]
    : [];
}

/** Arguments that are not JSON stay as text, so that the mistake is visible. */
function readArguments(written: unknown): unknown {
  if (typeof written !== "string") return written;
  return written.trim() ? (parseJson(written) ?? written) : {};
}

/** `prompt_tokens` includes cached tokens, and an event's `inputTokens` does not. */
function readUsage(usage: unknown): Usage | undefined {
  if (!isObject(usage) || typeof usage.prompt_tokens !== "number") return undefined;
  const cached = isObject(usage.prompt_tokens_details)
    ? usage.prompt_tokens_details.cached_tokens
    : undefined;
  return toUsage({
    inputTokens: usage.prompt_tokens - (typeof cached === "number" ? cached : 0),
    outputTokens: usage.completion_tokens,
    cacheReadTokens: cached,
  });
}
