// The queries of the findings and groups pages, at 100,000 calls and at a million: npx tsx bench/problems.ts
import { randomLcg } from "d3-random";
import { batchSchema } from "../lib/api/events";
import { parseFilter } from "../lib/api/filters";
import { DAY, MINUTE, SECOND } from "../lib/core/durations";
import type { CallEvent } from "../lib/core/event";
import { formatTime } from "../lib/core/time";
import type { Database } from "../lib/store/db/database";
import { ingest } from "../lib/store/ingest/ingest";
import { findingDetail } from "../lib/store/queries/finding-detail";
import { groupDetail } from "../lib/store/queries/group-detail";
import { listFindings } from "../lib/store/queries/list-findings";
import { listGroups } from "../lib/store/queries/list-groups";
import { problemSeries } from "../lib/store/queries/problem-series";
import { timelineOf } from "../lib/store/queries/timeline";
import { table } from "../scripts/eval/report";
import { load, withScratchStore } from "../scripts/eval/scratch-store";

const SIZES = [100_000, 1_000_000];
const ROUNDS = 9;
const SPAN = 30 * DAY;
const NOW = Date.UTC(2026, 5, 1) + 817 * MINUTE;
const STEPS = 10;
const project = "bench";

const TOOLS = Array.from({ length: 20 }, (_, index) => ({
  name: `tool_${index}`,
  input_schema: {
    type: "object",
    properties: { query: { type: "string" }, limit: { type: "integer" } },
    required: ["query"],
  },
}));

const FAILURES = [
  { input: { q: "shoes", limit: 10 }, message: "query is required" },
  { input: { query: "shoes", limit: 500 }, message: "limit must be at most 100" },
  { input: { query: "shoes", limit: 10 }, message: "502 Bad Gateway" },
  { input: { query: "shoes", limit: 10 }, message: "No product matches" },
];

/** Ten calls that work, of which one in twelve fails once first. */
function conversation(random: () => number, index: number, start: number): CallEvent[] {
  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)]!;
  const calls = Array.from({ length: STEPS }, () => {
    const worked = { tool: pick(TOOLS).name, isError: false, input: { query: "shoes", limit: 10 } };
    return random() < 1 / 12 ? [{ ...worked, ...pick(FAILURES), isError: true }, worked] : [worked];
  });
  return calls
    .flat()
    .map((call, seq) => ({
      ...call,
      id: `${index}-${seq}`,
      conversation: `c${index}`,
      at: formatTime(start + seq * 5 * SECOND),
      seq,
    }));
}

async function fill(db: Database, size: number): Promise<void> {
  const random = randomLcg(1);
  await load(db, project, [], TOOLS);
  for (let stored = 0, index = 0; stored < size;) {
    const start = NOW - SPAN + Math.floor((stored / size) * SPAN);
    const events = Array.from({ length: 50 }, (_, offset) =>
      conversation(random, index++, start + Math.floor((offset * STEPS * SPAN) / size)),
    ).flat();
    stored += (await ingest(db, batchSchema.parse({ project, events }), NOW)).accepted;
  }
  await load(db, project, [], []);
}

async function medianMs(work: () => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)]!;
}

async function measure(db: Database): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  for (const from of [undefined, "7d"]) {
    const filter = parseFilter({ project, from }, NOW);
    const withSparklines = async (problems: { id: string }[]) => {
      const { coarse } = await timelineOf(db, filter, { now: NOW, timeZone: "UTC" });
      await problemSeries(
        db,
        project,
        problems.map(({ id }) => id),
        coarse,
      );
    };
    const [finding] = (await listFindings(db, filter)).findings;
    const [group] = (await listGroups(db, filter)).groups;
    if (!finding || !group) throw new Error("The traffic gave no finding or no group.");
    const pages = {
      Findings: async () => withSparklines((await listFindings(db, filter)).findings),
      Groups: async () => withSparklines((await listGroups(db, filter)).groups),
      "One finding": () => findingDetail(db, filter, finding.id),
      "One group": () => groupDetail(db, filter, group.id),
    };
    for (const [name, page] of Object.entries(pages))
      times.set(`${name}, ${from ?? "all time"}`, await medianMs(page));
  }
  return times;
}

const results: Map<string, number>[] = [];
for (const size of SIZES)
  results.push(await withScratchStore((db) => fill(db, size).then(() => measure(db))));
const [small, large] = results as [Map<string, number>, Map<string, number>];
const rows = [...small].map(([name, ms]) => [
  name,
  ms.toFixed(1),
  large.get(name)!.toFixed(1),
  (large.get(name)! / ms).toFixed(2),
]);
console.log(
  table([["SQLite, median ms", ...SIZES.map((size) => size.toLocaleString("en-US")), "Ratio"], ...rows]).join(
    "\n",
  ),
);
