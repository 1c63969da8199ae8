// Ingest over HTTP, with all that derives from it, beside the bare driver: npm run bench -- ingest
import { formatCount } from "../lib/core/figures";
import type { Scratch } from "../lib/store/testing/scratch";
import { table } from "../scripts/eval/report";
import { openBare } from "./server/bare";
import { ENGINES, serveOn } from "./server/engines";
import { senderOf } from "./server/http";
import { elapsedMs, median } from "./server/timing";
import { TOOLS, traffic } from "./server/traffic";

const CALLS = 100_000;
const ROUNDS = 3;
const BATCHES = [...traffic(CALLS, Date.now())];

/** Each sender takes the next batch when its last is acknowledged. */
async function callsASecond(writes: (() => unknown)[], senders: number): Promise<number> {
  const waiting = writes.values();
  const send = async () => {
    for (const write of waiting) await write();
  };
  return (1000 * CALLS) / (await elapsedMs(() => Promise.all(Array.from({ length: senders }, send))));
}

async function throughServer(scratch: Scratch, senders: number): Promise<number> {
  const { url, stop } = await serveOn(scratch);
  try {
    await senderOf(url, [], TOOLS)();
    const writes = BATCHES.map((batch) => senderOf(url, batch));
    return await callsASecond(writes, senders);
  } finally {
    await stop();
  }
}

async function throughDriver({ location, remove }: Scratch, senders: number): Promise<number> {
  const bare = await openBare(location);
  try {
    return await callsASecond(BATCHES.map(bare.writerOf), senders);
  } finally {
    await bare.close();
    await remove();
  }
}

const rows = [["Calls a second", "Senders", "toolfault", "Bare driver", "Ratio"]];
for (const { name, create } of ENGINES) {
  for (const senders of [1, 4]) {
    const [own, bare]: [number[], number[]] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      own.push(await throughServer(await create(), senders));
      bare.push(await throughDriver(await create(), senders));
    }
    const rates = [own, bare].map((rates) => formatCount(Math.round(median(rates))));
    rows.push([name, String(senders), ...rates, (median(own) / median(bare)).toFixed(2)]);
  }
}
console.log(table(rows).join("\n"));
