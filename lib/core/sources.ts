export const MCP_CLIENT_SPAN = "otlp:mcp";
export const MCP_SERVER_SPAN = "otlp:mcp-server";
const MCP_PROXY = "mcp-proxy";

export const isMcp = (source: string | null): boolean =>
  source === MCP_CLIENT_SPAN || source === MCP_SERVER_SPAN || source === MCP_PROXY;

/**
 * How near to the model a source stands, and so whose word on a call's outcome counts. A server can finish a call that
 * its client gave up on, and an agent can retry a request without telling the model.
 */
export function nearnessOf(source: string | null): number {
  if (source === MCP_SERVER_SPAN) return 0;
  if (isMcp(source)) return 1;
  if (source?.startsWith("otlp")) return 2;
  // The dispatcher wrote the answer, and knows what was thrown. The others read that answer.
  return source === "dispatch" ? 4 : 3;
}
