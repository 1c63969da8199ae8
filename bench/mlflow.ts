// The same OTLP spans into toolfault and into MLflow, each on SQLite: npm run bench -- mlflow
import { execFileSync } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ROOT_CONTEXT, SpanStatusCode, trace, type Context } from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BasicTracerProvider, type ReadableSpan } from "@opentelemetry/sdk-trace-base";
import Sqlite from "better-sqlite3";
import { sumOf } from "../lib/core/collections";
import { MINUTE } from "../lib/core/durations";
import type { CallEvent } from "../lib/core/event";
import { table } from "../scripts/eval/report";
import { toolfaultCommand } from "./server/engines";
import { startOnFreePort, type Started } from "./server/process";
import { elapsedMs, median } from "./server/timing";
import { traffic } from "./server/traffic";

const SPANS = 20_000;
const ROUNDS = 3;

interface Rival {
  start(file: string): Promise<Started>;
  /** Where it keeps a span, to check that none was dropped. */
  table: string;
}

const RIVALS: Rival[] = [
  {
    table: "calls",
    start: (file) =>
      startOnFreePort((port) => toolfaultCommand(port, "--data", dirname(file)), "/api/health"),
  },
  {
    table: "spans",
    start: (file) =>
      startOnFreePort(
        (port) => [
          "mlflow",
          "server",
          "--host=127.0.0.1",
          `--port=${port}`,
          "--workers=1",
          `--backend-store-uri=sqlite:///${file}`,
          `--artifacts-destination=${dirname(file)}`,
        ],
        "/health",
        // Its job runner is several more processes, which tracing does not need.
        { MLFLOW_DISABLE_TELEMETRY: "true", MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false" },
      ),
  },
];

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

async function send(url: string, batches: ReadableSpan[][]): Promise<void> {
  const headers = { "x-mlflow-experiment-id": "0" };
  const exporter = new OTLPTraceExporter({ url: `${url}/v1/traces`, headers, timeoutMillis: 10 * MINUTE });
  for (const batch of batches)
    await new Promise<void>((resolve, reject) =>
      exporter.export(batch, ({ error }) => (error ? reject(error) : resolve())),
    );
  await exporter.shutdown();
}

/** Of a process and all that it started. */
function residentMiB(root: number): number {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const processes = lines.map((line) => line.trim().split(/\s+/).map(Number) as [number, number, number]);
  const sizeOf = (id: number): number =>
    sumOf(processes, ([pid, parent, kib]) => (pid === id ? kib : parent === id ? sizeOf(pid) : 0));
  return sizeOf(root) / 1024;
}

async function measure(rival: Rival, batches: ReadableSpan[][]): Promise<number[]> {
  const file = join(await mkdtemp(join(tmpdir(), "toolfault-bench-")), "toolfault.db");
  // The first start makes the tables.
  await (await rival.start(file)).stop();
  const server = await rival.start(file);
  try {
    const ms = await elapsedMs(() => send(server.url, batches));
    const db = new Sqlite(file, { readonly: true });
    const stored = db.prepare(`SELECT count(*) FROM ${rival.table}`).pluck().get();
    db.close();
    if (stored !== SPANS) throw new Error(`${stored} of ${SPANS} spans are in ${rival.table}.`);
    return [(1000 * SPANS) / ms, server.startMs, residentMiB(server.pid)];
  } finally {
    await server.stop();
    await rm(dirname(file), { recursive: true });
  }
}

const batches = [...traffic(SPANS, Date.now())].map((batch) => batch.map(spanOf));
const rounds = RIVALS.map((): number[][] => []);
for (let round = 0; round < ROUNDS; round++) {
  for (const [index, rival] of RIVALS.entries()) rounds[index]!.push(await measure(rival, batches));
}
const rows = ["Spans a second", "Start, ms", "Memory afterwards, MiB"].map((name, index) => {
  const [own = 0, mlflow = 0] = rounds.map((results) => median(results.map((result) => result[index]!)));
  return [name, own.toFixed(0), mlflow.toFixed(0), (own / mlflow).toFixed(2)];
});
console.log(table([["", "toolfault", "MLflow", "Ratio"], ...rows]).join("\n"));
