// Turning transcripts into events, beside only reading and parsing their lines: npm run bench -- import
import { execFileSync } from "node:child_process";
import { createReadStream } from "node:fs";
import { mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { CallEvent } from "../lib/core/event";
import { createPairers, LogReader } from "../lib/sources/log-reader";
import { textStream } from "../lib/sources/text-stream";
import { pipelineOn } from "../scripts/eval/scratch-store";

const MEGABYTES = [100, 1_000];
const ROUNDS = 3;

/** Each gives how many lines or events it got through. */
const WORK = {
  async parse(path: string): Promise<number> {
    let lines = 0;
    for await (const line of createInterface(createReadStream(path))) if (JSON.parse(line)) lines++;
    return lines;
  },
  async events(path: string): Promise<number> {
    let events = 0;
    // The importer's work ends with an event as JSON.
    await readEvents(path, (event) => void (JSON.stringify(event) && events++));
    return events;
  },
  async database(path: string): Promise<number> {
    const { openStore } = await import("../lib/server/open-store");
    const { ingest } = await import("../lib/pipeline/ingest/ingest");
    const db = await openStore({ file: `${path}.db` });
    const events: CallEvent[] = [];
    let stored = 0;
    const store = async () =>
      void (stored += (await ingest(pipelineOn(db), { project: "bench", events: events.splice(0) }))
        .accepted);
    await readEvents(
      path,
      (event) => events.push(event),
      () => events.length >= 1_000 && store(),
    );
    await store();
    await db.close();
    return stored;
  },
};

async function readEvents(
  path: string,
  event: (event: CallEvent) => void,
  keepUp?: () => unknown,
): Promise<void> {
  const log = new LogReader(createPairers(), 0, { event, tools: () => {} });
  for await (const piece of textStream(path)) {
    log.input.push(piece);
    await keepUp?.();
  }
  log.input.end();
}

const code = (lines: number) =>
  '  const total = items.filter((item) => item.kind === "open").length;\n'.repeat(lines);
const CALLS = [
  { name: "Read", input: { file_path: "/home/dev/shop/src/orders.ts" }, output: code(60) },
  { name: "Bash", input: { command: "npm test -- orders", description: "Run the tests" }, output: code(10) },
  {
    name: "Edit",
    input: { file_path: "/home/dev/shop/src/orders.ts", old_string: code(4), new_string: code(6) },
    output: "The file was updated.",
  },
];

/** One call as Claude Code writes it: some text, the call, and its result twice over. One in twenty fails. */
function linesOfCall(index: number): string {
  const { name, input, output } = CALLS[index % CALLS.length]!;
  const id = `toolu_${String(index).padStart(24, "0")}`;
  const is_error = index % 20 === 0;
  const content = is_error ? "File does not exist." : output;
  const usage = { input_tokens: 4, cache_read_input_tokens: 40_000, output_tokens: 150 };
  const reply = { id: `msg_${index}`, role: "assistant", model: "claude-sonnet-5-6", usage };
  const entry = (type: string, part: number, fields: object) =>
    JSON.stringify({
      parentUuid: `${id}-${part - 1}`,
      isSidechain: false,
      cwd: "/home/dev/shop",
      sessionId: `session-${Math.floor(index / 200)}`,
      type,
      ...fields,
      uuid: `${id}-${part}`,
      timestamp: new Date(Date.UTC(2026, 0, 1) + index * 10_000 + part * 500).toISOString(),
    });
  return [
    entry("assistant", 1, {
      message: { ...reply, content: [{ type: "text", text: "I will look at the orders next." }] },
    }),
    entry("assistant", 2, { message: { ...reply, content: [{ type: "tool_use", id, name, input }] } }),
    entry("user", 3, {
      message: { role: "user", content: [{ type: "tool_result", tool_use_id: id, content, is_error }] },
      toolUseResult: { content },
    }),
    "",
  ].join("\n");
}

async function writeTranscript(path: string, megabytes: number): Promise<number> {
  const file = await open(path, "w");
  let calls = 0;
  for (let bytes = 0; bytes < megabytes * 1e6;) {
    bytes += (await file.write(Array.from({ length: 200 }, () => linesOfCall(calls++)).join("")))
      .bytesWritten;
  }
  await file.close();
  return calls;
}

type Measure = { count: number; seconds: number; peakMiB: number };

/** In a process of its own, so that the peak of memory is this work's. */
function measure(work: keyof typeof WORK, path: string, expected: number): Measure {
  const args = ["--import", "tsx", import.meta.filename, work, path];
  const measured = JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" })) as Measure;
  if (measured.count !== expected) throw new Error(`${work} got through ${measured.count} of ${expected}.`);
  return measured;
}

async function compare(path: string, megabytes: number): Promise<void> {
  const calls = await writeTranscript(path, megabytes);
  const rounds = Array.from({ length: ROUNDS }, () => ({
    parse: measure("parse", path, calls * 3),
    events: measure("events", path, calls),
  }));
  const median = (work: "parse" | "events") =>
    rounds.map((round) => round[work]).sort((a, b) => a.seconds - b.seconds)[ROUNDS >> 1]!;
  const rows = {
    "read and parse": median("parse"),
    "into events": median("events"),
    "into SQLite": measure("database", path, calls),
  };
  console.log(`${megabytes} MB, ${calls} calls`);
  for (const [name, { seconds, peakMiB }] of Object.entries(rows)) {
    const speed = (median("parse").seconds / seconds).toFixed(2);
    console.log(
      `  ${name.padEnd(16)}${seconds.toFixed(1).padStart(6)} s, ${speed} of the speed, peak ${peakMiB.toFixed(0)} MiB`,
    );
  }
}

const [work, path] = process.argv.slice(2);
if (path) {
  const start = performance.now();
  const count = await WORK[work as keyof typeof WORK](path);
  console.log(
    JSON.stringify({
      count,
      seconds: (performance.now() - start) / 1000,
      peakMiB: process.resourceUsage().maxRSS / 1024,
    }),
  );
} else {
  const folder = await mkdtemp(join(tmpdir(), "toolfault-bench-"));
  try {
    for (const megabytes of MEGABYTES) await compare(join(folder, `${megabytes}.jsonl`), megabytes);
  } finally {
    await rm(folder, { recursive: true });
  }
}
