import { ROOT_CONTEXT, SpanStatusCode, trace, type Context } from "@opentelemetry/api";
import { ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import { BasicTracerProvider, type ReadableSpan } from "@opentelemetry/sdk-trace-base";
import type { CallEvent } from "../../lib/core/event";

const tracer = new BasicTracerProvider().getTracer("bench");
const traces = new Map<string, Context>();

/** A conversation is one trace. */
function spanOf({
  id,
  tool,
  conversation,
  at,
  durationMs = 0,
  input,
  isError,
  message,
}: CallEvent): ReadableSpan {
  const attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": tool,
    "gen_ai.tool.call.id": id,
    "gen_ai.tool.call.arguments": JSON.stringify(input),
  };
  const span = tracer.startSpan(
    `execute_tool ${tool}`,
    { attributes, startTime: new Date(at) },
    traces.get(conversation),
  );
  if (!traces.has(conversation)) traces.set(conversation, trace.setSpan(ROOT_CONTEXT, span));
  if (isError) span.setStatus({ code: SpanStatusCode.ERROR, message });
  span.end(new Date(Date.parse(at) + durationMs));
  return span as unknown as ReadableSpan;
}

/** Each batch as the body that the OpenTelemetry exporter would send, in protobuf. */
export function otlpBodies(batches: CallEvent[][]): Buffer<ArrayBuffer>[] {
  return batches.map((batch) => Buffer.from(ProtobufTraceSerializer.serializeRequest(batch.map(spanOf))!));
}
