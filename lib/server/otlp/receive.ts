import { ApiError } from "../../api/errors";
import { isObject, type JsonObject } from "../../core/json";
import { LIMITS } from "../../core/limits";
import { TelemetryReader, type Reading } from "../../sources/otlp/reader";
import { ingest } from "../../pipeline/ingest/ingest";
import { currentApp, type App } from "../app";
import { parseJsonBody, readBody } from "../http/body";
import { headersOf, toApiError } from "../http/errors";
import { decodeMessage, encodeMessage, type MessageName } from "./messages";

const PROTOBUF = "application/x-protobuf";
const JSON_TYPE = "application/json";

const SIGNALS = {
  Traces: { list: "resourceSpans", rejected: "rejectedSpans" },
  Logs: { list: "resourceLogs", rejected: "rejectedLogRecords" },
};
type Signal = keyof typeof SIGNALS;

/** An OTLP/HTTP route. It answers 200 only after the commit, and 503, which senders retry, if the database is down. */
export function otlpRoute(signal: Signal): (request: Request) => Promise<Response> {
  const reader = new TelemetryReader();
  return async (request) => {
    const type = request.headers.get("content-type")?.split(";")[0]?.trim().toLowerCase();
    const answer = (name: MessageName, message: object, status = 200, headers = {}) =>
      new Response(type === PROTOBUF ? encodeMessage(name, message) : JSON.stringify(message), {
        status,
        headers: { ...headers, "content-type": type === PROTOBUF ? PROTOBUF : JSON_TYPE },
      });
    try {
      const app = currentApp();
      const { project } = await app.access.admit(request.headers, "write");
      if (type !== PROTOBUF && type !== JSON_TYPE)
        throw new ApiError(415, `Content-Type must be ${PROTOBUF} or ${JSON_TYPE}.`);
      const rejected = await app.admission.run(async (charge) => {
        const sent = decode(signal, type, await readBody(request, charge));
        return store(app, reader.read(sent, project));
      });
      const partialSuccess = {
        [SIGNALS[signal].rejected]: String(rejected.length),
        errorMessage: `A tool call is left out: ${rejected[0]}.`,
      };
      return answer(`${signal}Response`, rejected.length > 0 ? { partialSuccess } : {});
    } catch (thrown) {
      const error = toApiError(thrown);
      return answer("Status", { message: error.message }, error.status, headersOf(error));
    }
  };
}

function decode(signal: Signal, type: string, body: Buffer): JsonObject {
  if (type === PROTOBUF || body.length === 0) {
    try {
      return decodeMessage(`${signal}Request`, body);
    } catch (error) {
      throw new ApiError(400, `The body is not OTLP protobuf: ${(error as Error).message}.`);
    }
  }
  const { list } = SIGNALS[signal];
  const sent = parseJsonBody(body);
  if (!isObject(sent) || !Array.isArray(sent[list] ?? []))
    throw new ApiError(400, `The body must be an object with an array \`${list}\`.`);
  return { [list]: sent[list] };
}

/** Gives the reason for each call that was left out. */
async function store(app: App, { batches, rejected }: Reading): Promise<string[]> {
  const reasons = [...rejected];
  for (const { project, events, tools } of batches) {
    for (let start = 0; start < Math.max(events.length, tools.length); start += LIMITS.batchEvents) {
      const part = <Item>(items: Item[]) => items.slice(start, start + LIMITS.batchEvents);
      const receipt = await ingest(app, { project, events: part(events), tools: part(tools) });
      reasons.push(...receipt.rejected.map(({ reason }) => reason));
    }
  }
  return reasons;
}
