// The same OTLP spans into toolfault and into MLflow, each on SQLite: npm run bench -- mlflow
import { execFileSync } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import Sqlite from "better-sqlite3";
import { sum } from "d3-array";
import { table } from "../scripts/eval/report";
import { toolfaultCommand } from "./server/engines";
import { read, request } from "./server/http";
import { startOnFreePort, type Started } from "./server/process";
import { otlpBodies } from "./server/spans";
import { elapsedMs, median } from "./server/timing";
import { traffic } from "./server/traffic";

const SPANS = 100_000;
const ROUNDS = Number(process.env.ROUNDS ?? 3);
const FIGURES = ["Spans a second", "Start to health, ms", "Start to a page, ms", "Memory afterwards, MiB"];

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

async function send(url: string, bodies: Buffer<ArrayBuffer>[]): Promise<void> {
  const headers = { "content-type": "application/x-protobuf", "x-mlflow-experiment-id": "0" };
  for (const body of bodies) await request(`${url}/v1/traces`, body, headers);
}

/** Of a process and all that it started. */
function residentMiB(root: number): number {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const processes = lines.map((line) => line.trim().split(/\s+/).map(Number) as [number, number, number]);
  const sizeOf = (id: number): number =>
    sum(processes, ([pid, parent, kib]) => (pid === id ? kib : parent === id ? sizeOf(pid) : 0));
  return sizeOf(root) / 1024;
}

async function measure(rival: Rival, bodies: Buffer<ArrayBuffer>[]): Promise<number[]> {
  const file = join(await mkdtemp(join(tmpdir(), "toolfault-bench-")), "toolfault.db");
  // The first start makes the tables.
  await (await rival.start(file)).stop();
  const server = await rival.start(file);
  try {
    const firstPageMs = server.startMs + (await elapsedMs(() => read(server.url)));
    const ms = await elapsedMs(() => send(server.url, bodies));
    const db = new Sqlite(file, { readonly: true });
    const stored = db.prepare(`SELECT count(*) FROM ${rival.table}`).pluck().get();
    db.close();
    if (stored !== SPANS) throw new Error(`${stored} of ${SPANS} spans are in ${rival.table}.`);
    return [(1000 * SPANS) / ms, server.startMs, firstPageMs, residentMiB(server.pid)];
  } finally {
    await server.stop();
    await rm(dirname(file), { recursive: true });
  }
}

const bodies = otlpBodies([...traffic(SPANS, Date.now())]);
const rounds = RIVALS.map((): number[][] => []);
for (let round = 0; round < ROUNDS; round++) {
  for (const [index, rival] of RIVALS.entries()) rounds[index]!.push(await measure(rival, bodies));
}
const rows = FIGURES.map((name, index) => {
  const [own = 0, mlflow = 0] = rounds.map((results) => median(results.map((result) => result[index]!)));
  return [name, own.toFixed(0), mlflow.toFixed(0), (own / mlflow).toFixed(2)];
});
console.log(table([["", "toolfault", "MLflow", "Ratio"], ...rows]).join("\n"));
