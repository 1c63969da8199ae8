// Writes the small database that every later release must open: npx tsx scripts/write-fixture.ts
import Sqlite from "better-sqlite3";
import { ruleRequest } from "../lib/api/alerts";
import { parseFilter } from "../lib/api/filters";
import { retentionRequest } from "../lib/api/retention";
import { MINUTE } from "../lib/core/durations";
import type { CallEvent } from "../lib/core/event";
import { formatTime } from "../lib/core/time";
import { createRule } from "../lib/store/alerts/rules";
import { createKey } from "../lib/store/keys";
import { listFindings } from "../lib/store/queries/list-findings";
import { listGroups } from "../lib/store/queries/list-groups";
import { correctClass, setRetention } from "../lib/pipeline/commands";
import { setTriage } from "../lib/store/triage";
import manifest from "../package.json" with { type: "json" };
import { load, withScratchStore } from "./eval/scratch-store";
import { pipelineOn, runJobs } from "../lib/store/testing/events";

const FILE = `lib/store/db/fixtures/${manifest.version}.db`;
const NOW = Date.UTC(2026, 0, 2);
const project = "shop";

const TOOL = {
  name: "search",
  input_schema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
};
const MISNAMED = { input: { querry: "tea" }, isError: true, message: "query is required" };
const EVENTS = [
  ...[MISNAMED, MISNAMED, MISNAMED],
  { input: { query: "tea" }, isError: false },
  { input: { query: "tee" }, isError: true, message: "No product matches" },
].map((call, seq): CallEvent => ({
  ...call,
  id: `e${seq}`,
  tool: TOOL.name,
  conversation: "c1",
  at: formatTime(NOW - (10 - seq) * MINUTE),
}));

await withScratchStore(async (db, file) => {
  await load(db, project, EVENTS, [TOOL]);
  await runJobs(db);
  const [finding] = (await listFindings(db, parseFilter({ project }, NOW))).findings;
  const [group] = (await listGroups(db, parseFilter({ project, class: "not_found" }, NOW))).groups;
  await setTriage(db, { project, id: finding!.id, kind: "finding" }, "muted", NOW);
  await correctClass(pipelineOn(db), project, group!.id, "expected");
  await createRule(db, ruleRequest.parse({ project, name: "Quiet", kind: "no_data" }), NOW);
  await createKey(db, { project, name: "ci", kind: "read" }, NOW);
  await setRetention(pipelineOn(db), retentionRequest.parse({ project, callDays: 365 }));

  const source = new Sqlite(file);
  // Each table and index takes a page at least.
  source.pragma("page_size = 512");
  source.prepare("VACUUM INTO ?").run(FILE);
  source.close();
});
