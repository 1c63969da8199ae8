import { isObject, parseJson, type JsonObject } from "../core/json";
import { asText, textOf, type Message } from "../messages/blocks";
import type { MessagesRequest } from "../messages/exchanges";
import { objectsIn } from "./json/lists";
import { toAnthropicTool } from "./tools-file";

/** Without tools or calls, the two APIs' requests are alike, and either reading gives the same events. */
export function isChatRequest({ messages, tools, functions }: JsonObject): boolean {
  return (
    functions !== undefined ||
    objectsIn(tools).some((tool) => tool.type === "function") ||
    objectsIn(messages).some((message) => message.tool_calls || message.function_call || isResult(message))
  );
}

/** A Chat Completions request in the form of the Messages API. */
export function fromChatRequest({ model, messages, tools, functions }: JsonObject): MessagesRequest {
  return {
    model,
    tools: objectsIn(tools ?? functions).map(toAnthropicTool),
    messages: objectsIn(messages).map(fromChatMessage),
  };
}

export function fromChatResponse({ id, model, choices, usage }: JsonObject): Message | undefined {
  const [choice] = objectsIn(choices);
  if (!isObject(choice?.message)) return undefined;
  const stop_reason = choice.finish_reason === "length" ? "max_tokens" : choice.finish_reason;
  return { ...fromChatMessage(choice.message), id, model, stop_reason, usage: fromChatUsage(usage) };
}

function isResult({ role }: JsonObject): boolean {
  return role === "tool" || role === "function";
}

function fromChatMessage(message: JsonObject): Message {
  const { role, content, tool_calls, function_call } = message;
  if (isResult(message)) {
    // The older `function` role has no ids, and answers by name.
    const tool_use_id = message.tool_call_id ?? message.name;
    return { role: "user", content: [{ type: "tool_result", tool_use_id, content }] };
  }
  const calls = isObject(function_call) ? [{ function: function_call }] : objectsIn(tool_calls);
  return { role, content: [{ type: "text", text: textOf(content) }, ...calls.map(fromChatCall)] };
}

function fromChatCall(call: JsonObject): JsonObject {
  const target = call.function ?? call.custom;
  if (!isObject(target)) return {};
  const input = target.input ?? inputOf(target.arguments);
  return { type: "tool_use", id: call.id ?? target.name, name: target.name, input };
}

/** Arguments that are not JSON stay as text, so that they show as the mistake that they are. */
function inputOf(written: unknown): unknown {
  if (typeof written !== "string") return written;
  return asText(written.trim()) ? (parseJson(written) ?? written) : {};
}

/** `prompt_tokens` includes cached tokens, which Anthropic's `input_tokens` leaves out. */
function fromChatUsage(usage: unknown): JsonObject | undefined {
  if (!isObject(usage)) return undefined;
  const cached = isObject(usage.prompt_tokens_details)
    ? usage.prompt_tokens_details.cached_tokens
    : undefined;
  if (typeof usage.prompt_tokens !== "number") return undefined;
  return {
    input_tokens: usage.prompt_tokens - (typeof cached === "number" ? cached : 0),
    output_tokens: usage.completion_tokens,
    cache_read_input_tokens: cached,
  };
}
