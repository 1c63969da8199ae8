// Ingest over HTTP, with all that derives from it, beside the bare driver: npm run bench -- ingest
import { formatCount } from "../lib/core/figures";
import { table } from "../scripts/eval/report";
import { openBare } from "./server/bare";
import { ENGINES, serveOn } from "./server/engines";
import { senderOf } from "./server/http";
import { elapsedMs } from "./server/timing";
import { TOOLS, traffic } from "./server/traffic";

const CALLS = 100_000;

const rows = [["Calls a second", "toolfault", "Bare driver", "Ratio"]];
for (const { name, create } of ENGINES) {
  const [server, scratch] = [await serveOn(await create()), await create()];
  const bare = await openBare(scratch.location);
  try {
    await senderOf(server.url, [], TOOLS)();
    let [ownMs, bareMs] = [0, 0];
    for (const batch of traffic(CALLS, Date.now())) {
      ownMs += await elapsedMs(senderOf(server.url, batch));
      bareMs += await elapsedMs(bare.writerOf(batch));
    }
    rows.push([
      name,
      ...[ownMs, bareMs].map((ms) => formatCount(Math.round((1000 * CALLS) / ms))),
      (bareMs / ownMs).toFixed(2),
    ]);
  } finally {
    await bare.close();
    await Promise.all([server.stop(), scratch.remove()]);
  }
}
console.log(table(rows).join("\n"));
