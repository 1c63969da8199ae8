import type { TelemetryRecord } from "./records";

/** How one convention reports a tool call. Each list names attributes, of which the first that is set counts. */
export interface Convention {
  name: "mcp" | "gen-ai" | "openinference" | "vercel-ai" | "claude-code";
  recognises(record: TelemetryRecord): boolean;
  tool: string[];
  callId: string[];
  input: string[];
  output: string[];
  conversation: string[];
  errorCode: string[];
  errorMessage?: string[];
}

const GEN_AI = {
  tool: ["gen_ai.tool.name"],
  callId: ["gen_ai.tool.call.id"],
  input: ["gen_ai.tool.call.arguments"],
  output: ["gen_ai.tool.call.result", "anthropic.tool_result.content"],
  conversation: ["gen_ai.conversation.id", "anthropic.session.id", "session.id"],
  errorCode: ["error.type"],
};

export const CONVENTIONS: readonly Convention[] = [
  {
    ...GEN_AI,
    name: "mcp",
    recognises: ({ attributes }) => attributes["mcp.method.name"] === "tools/call",
    callId: [...GEN_AI.callId, "jsonrpc.request.id"],
    conversation: [...GEN_AI.conversation, "mcp.session.id"],
    errorCode: ["rpc.response.status_code", "error.type"],
  },
  {
    ...GEN_AI,
    name: "gen-ai",
    recognises: ({ attributes }) => attributes["gen_ai.operation.name"] === "execute_tool",
  },
  {
    name: "openinference",
    recognises: ({ attributes }) => attributes["openinference.span.kind"] === "TOOL",
    tool: ["tool.name"],
    callId: ["tool.id", "tool_call.id"],
    input: ["input.value"],
    output: ["output.value"],
    conversation: ["session.id"],
    errorCode: ["error.type"],
  },
  {
    name: "vercel-ai",
    recognises: ({ name, attributes }) =>
      name === "ai.toolCall" || attributes["ai.operationId"] === "ai.toolCall",
    tool: ["ai.toolCall.name"],
    callId: ["ai.toolCall.id"],
    input: ["ai.toolCall.args"],
    output: ["ai.toolCall.result"],
    conversation: ["ai.telemetry.metadata.sessionId", "session.id"],
    errorCode: ["error.type"],
  },
  {
    name: "claude-code",
    recognises: (record) =>
      isClaudeCodeEvent(record, "tool_result") ||
      (isClaudeCodeEvent(record, "tool_decision") && isRejected(record)),
    tool: ["tool_name"],
    callId: ["tool_use_id"],
    input: ["tool_input"],
    output: [],
    conversation: ["session.id"],
    errorCode: ["error_type"],
    errorMessage: ["error"],
  },
];

/** What spans of a request to the model say, in any convention. */
export const MODEL_SPAN = {
  recognises: ({ name, attributes }: TelemetryRecord) =>
    ["chat", "generate_content", "text_completion"].includes(attributes["gen_ai.operation.name"] as string) ||
    attributes["openinference.span.kind"] === "LLM" ||
    /^ai\.\w+\.do(Generate|Stream)$/.test(name),
  model: ["gen_ai.response.model", "gen_ai.request.model", "llm.model_name"],
  /** Cached tokens are included. */
  inputTokens: ["gen_ai.usage.input_tokens", "llm.token_count.prompt"],
  outputTokens: ["gen_ai.usage.output_tokens", "llm.token_count.completion"],
  cacheReadTokens: ["gen_ai.usage.cache_read.input_tokens", "llm.token_count.prompt_details.cache_read"],
  cacheWriteTokens: [
    "gen_ai.usage.cache_creation.input_tokens",
    "gen_ai.usage.cache_write.input_tokens",
    "llm.token_count.prompt_details.cache_write",
  ],
};

/** The attributes, of any span, that hold a tool definition or a list of them. */
export const DEFINITION_ATTRIBUTE =
  /^(gen_ai\.tool\.definitions|ai\.prompt\.tools|(llm\.tools\.\d+\.)?tool\.json_schema)$/;

export const RESOURCE = {
  project: ["service.name"],
  release: ["service.version"],
  environment: ["deployment.environment.name", "deployment.environment"],
};

export function isClaudeCodeEvent({ name, attributes }: TelemetryRecord, event: string): boolean {
  return name === `claude_code.${event}` || (attributes["event.name"] === event && "tool_name" in attributes);
}

export function isRejected({ attributes }: TelemetryRecord): boolean {
  return (attributes.decision ?? attributes.decision_type) === "reject";
}
