// Time per call beside a hand-written dispatcher, and memory under load: npm run bench -- dispatch
// For one half alone: npx tsx bench/dispatch.ts time|memory
import { mkdtemp, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { SpanStatusCode } from "@opentelemetry/api";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { Ajv } from "ajv";
import type * as Library from "toolfault-dispatch";
import { useScratchDataHome } from "../lib/recorder/testing/data-home";
import { buildLibrary } from "../scripts/build-library";
import { startDiscardingReceiver } from "./receiver";
import { median } from "./server/timing";

// The built package is what users run. tsx adds a cost to every closure of the source.
const scratch = await mkdtemp(join(tmpdir(), "toolfault-bench-"));
await buildLibrary(scratch);
const built = createRequire(import.meta.url)(join(scratch, "dist/library/index.cjs")) as typeof Library;
await rm(scratch, { recursive: true });
const { createDispatcher, defineTool } = built;
process.on("exit", useScratchDataHome());

const CALLS = 50_000;
const ROUNDS = 7;
const MEMORY_CALLS = 1_000_000;

const schema = {
  type: "object",
  properties: { id: { type: "string", pattern: "^CUS-\\d{8}$" }, limit: { type: "integer", minimum: 1 } },
  required: ["id"],
  additionalProperties: false,
};

async function getCustomer({ id }: { id: string }) {
  if (id.endsWith("999")) throw new Error("No customer has that id.");
  return { id, tier: "standard", orders: 12 };
}

let made = 0;
function nextMessage(failEvery: number) {
  const id = ++made % failEvery === 0 ? "CUS-00000999" : "CUS-00001234";
  // As long as a real one, since the dispatcher remembers those.
  const toolUseId = `toolu_01Xk4bQ9zRt7VwNc${made.toString(36).padStart(6, "A")}`;
  const call = { type: "tool_use", id: toolUseId, name: "get_customer", input: { id, limit: 10 } };
  const usage = { input_tokens: 900, output_tokens: 60 };
  return { id: `msg_${made}`, model: "claude-sonnet-5-6", stop_reason: "tool_use", usage, content: [call] };
}
type Message = ReturnType<typeof nextMessage>;

interface Contender {
  answer(message: Message): Promise<unknown>;
  /** Waits for what is queued, and gives how many calls have been handed over in all. */
  flush(): Promise<number>;
}

/** Without a `url` its spans are thrown away, which is the least that an exporter can cost. */
function handWritten(url?: string): Contender {
  let exported = 0;
  const processor = new BatchSpanProcessor(
    {
      export(spans, done) {
        exported += spans.length;
        if (!url) return done({ code: 0 });
        const body = JSON.stringify(
          spans.map((span) => {
            const { name, startTime, endTime, attributes, status, events } = span;
            return { ...span.spanContext(), name, startTime, endTime, attributes, status, events };
          }),
        );
        void fetch(url, { method: "POST", body })
          .then((response) => response.text())
          .then(() => done({ code: 0 }));
      },
      shutdown: async () => {},
    },
    { maxQueueSize: CALLS },
  );
  const tracer = new BasicTracerProvider({ spanProcessors: [processor] }).getTracer("bench");
  const validate = new Ajv().compile<{ id: string }>(schema);

  async function run({ id, name, input }: Message["content"][number]) {
    const span = tracer.startSpan(`execute_tool ${name}`, {
      attributes: {
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.call.arguments": JSON.stringify(input),
      },
    });
    try {
      if (!validate(input)) throw new Error(JSON.stringify(validate.errors));
      return { type: "tool_result", tool_use_id: id, content: JSON.stringify(await getCustomer(input)) };
    } catch (error) {
      span.recordException(error as Error);
      span.setStatus({ code: SpanStatusCode.ERROR });
      return { type: "tool_result", tool_use_id: id, content: String(error), is_error: true };
    } finally {
      span.end();
    }
  }
  return {
    answer: async ({ content }) => ({ role: "user", content: await Promise.all(content.map(run)) }),
    flush: () => processor.forceFlush().then(() => exported),
  };
}

function dispatcherWith(options: Library.RecordingOptions) {
  const tool = defineTool({ name: "get_customer", inputSchema: schema, run: getCustomer });
  return createDispatcher({ tools: [tool], onWarning: () => {}, ...options });
}

function toolfault(url: string): Contender {
  const dispatcher = dispatcherWith({ url, maxQueueBytes: 2 ** 26 });
  const conversation = dispatcher.conversation("bench");
  return {
    answer: (message) => conversation.dispatch(message),
    flush: async () => (await dispatcher.flush()).delivered,
  };
}

/** The event loop gets a turn now and then, as it does in a real agent, so that batches are sent meanwhile. */
async function repeat(count: number, work: (index: number) => Promise<unknown>): Promise<void> {
  for (let index = 0; index < count; index++) {
    await work(index);
    if (index % 100 === 0) await nextTurn();
  }
}

async function compareTime(url: string, title: string, failEvery: number): Promise<void> {
  const contenders = {
    "hand-written, spans discarded": handWritten(),
    "hand-written, spans posted": handWritten(url),
    "toolfault, events posted": toolfault(url),
  };
  const times = Object.values(contenders).map((): number[] => []);
  for (let round = 1; round <= ROUNDS; round++) {
    for (const [index, contender] of Object.values(contenders).entries()) {
      const start = performance.now();
      await repeat(CALLS, () => contender.answer(nextMessage(failEvery)));
      if ((await contender.flush()) !== round * CALLS) throw new Error("Calls were dropped.");
      times[index]!.push(((performance.now() - start) * 1000) / CALLS);
    }
  }
  const medians = times.map(median);
  console.log(title);
  Object.keys(contenders).forEach((name, index) => {
    const ratio = (medians.at(-1)! / medians[index]!).toFixed(2);
    console.log(
      `  ${name.padEnd(32)}${medians[index]!.toFixed(1).padStart(6)} µs a call; toolfault takes ${ratio}×`,
    );
  });
}

async function watchMemory(
  url: string,
  title: string,
  conversationOf: (index: number) => string,
): Promise<void> {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc") as () => void;
  const dispatcher = dispatcherWith({ url });
  const heaps: string[] = [];
  for (let step = 0; step < 5; step++) {
    await repeat(MEMORY_CALLS / 5, () =>
      dispatcher.conversation(conversationOf(made)).dispatch(nextMessage(10)),
    );
    collect();
    heaps.push((process.memoryUsage().heapUsed / 2 ** 20).toFixed(1));
  }
  await dispatcher.close({ timeoutMs: 0 });
  console.log(`${title}\n  heap after each 200,000 calls: ${heaps.join(", ")} MiB`);
}

const { url, stop } = await startDiscardingReceiver();
const only = process.argv[2];
try {
  if (only !== "memory") {
    await compareTime(url, "Every call works", Infinity);
    await compareTime(url, "One call in twenty throws", 20);
  }
} finally {
  stop();
}
if (only !== "time") {
  await watchMemory(url, "A million calls, server down", () => "one");
  await watchMemory(url, "A million conversations, server down", (index) => `conversation-${index}`);
}
