/** The parts of the Messages API that the dispatcher touches. They fit the SDK's types without needing the SDK. */

/** A reply of the model: the SDK's `Message` or `BetaMessage`, or an assistant message from a history. */
export interface AssistantMessage {
  id?: string;
  content: string | readonly object[];
  model?: string;
  /** When it is left out, the calls are run. */
  stop_reason?: string | null;
  usage?: object;
}

export interface HistoryMessage {
  role: string;
  content: unknown;
}

type ImageType = "image/jpeg" | "image/png" | "image/gif" | "image/webp";
type Source<MediaType> =
  { type: "base64"; media_type: MediaType; data: string } | { type: "url"; url: string };

export type ContentBlock =
  | { type: "text"; text: string }
  | { type: "image"; source: Source<ImageType> }
  | { type: "document"; source: Source<"application/pdf"> };

export interface ToolResultBlock {
  type: "tool_result";
  tool_use_id: string;
  content: string | ContentBlock[];
  is_error?: boolean;
  toolset_name?: string;
}

export interface ToolResultMessage {
  role: "user";
  content: ToolResultBlock[];
}

/** Fields of a tool's definition that are passed to the API as they are. */
export interface ApiToolOptions {
  cache_control?: { type: "ephemeral"; ttl?: "5m" | "1h" };
  defer_loading?: boolean;
  eager_input_streaming?: boolean;
}

export interface ApiTool extends ApiToolOptions {
  name: string;
  description?: string;
  input_schema: { type: "object"; [keyword: string]: unknown };
  input_examples?: Record<string, unknown>[];
  strict?: boolean;
}
