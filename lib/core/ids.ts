import { hash } from "node:crypto";
import type { Alias, ToolDefinition } from "./event";
import { canonicalJson } from "./json";

/** 96 bits of SHA-256 over the parts, as hex. */
export function hashOf(...parts: (string | number)[]): string {
  return hash("sha256", JSON.stringify(parts)).slice(0, 24);
}

/** Whether an id is spelled as Anthropic's are. Those of mocks, such as `toolu_01`, are too. */
export function hasAnthropicPrefix(toolUseId: string): boolean {
  return /^(srv|mcp)?toolu_/.test(toolUseId);
}

/** Whether an id is long enough to be a provider's random one, and not a counter or a name. */
export function isFullLengthId(toolUseId: string): boolean {
  return /[A-Za-z\d]{16}|[\da-f]{8}(?:-[\da-f]{4}){3}/.test(toolUseId);
}

/** Anthropic's ids never repeat, so they serve as the event id from every source. Other ids may be reused. */
export function isGloballyUniqueId(toolUseId: string): boolean {
  return hasAnthropicPrefix(toolUseId) && isFullLengthId(toolUseId);
}

/** Makes a mock's id, such as `toolu_01`, an alias, so that reports of the call from different sources merge. */
export function aliasOfMockId(toolUseId: string | undefined, sameCall: Omit<Alias, "id">): Alias | undefined {
  const isMock = toolUseId && hasAnthropicPrefix(toolUseId) && !isFullLengthId(toolUseId);
  return isMock ? { ...sameCall, id: toolUseId } : undefined;
}

/** Covers what the model is shown, and leaves out request plumbing such as `cache_control`. */
export function toolVersionOf(definition: ToolDefinition): string {
  const { name, description, input_schema, input_examples, strict } = definition;
  const shown = { name, description, input_schema, input_examples, strict: strict || undefined };
  return hashOf(canonicalJson(shown)).slice(0, 12);
}

/** The random ids of OpenAI, Bedrock's Converse and vLLM. A counter such as `call_getOrders_0` does not match. */
const OTHER_PROVIDERS =
  /^(?:call_[A-Za-z\d]{22,}|tooluse_[\w-]{22}|chatcmpl-tool-[\da-f]{16,}|(?:call_)?[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;

/** Whether a tool-use id names one call only, so that a second call with it is a repeat. */
export function isProviderId(toolUseId: string): boolean {
  return isGloballyUniqueId(toolUseId) || OTHER_PROVIDERS.test(toolUseId);
}
