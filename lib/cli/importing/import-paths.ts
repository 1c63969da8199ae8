import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../core/durations";
import { plural } from "../../core/text";
import { findFiles } from "../../sources/find-files";
import { STANDARD_INPUT, textStream } from "../../sources/text-stream";
import { Importer, isSiblingTools, type Destination } from "./importer";
import { Progress, type Output } from "./progress";
import { formatReceipt, type ImportReceipt } from "./receipt";
import { Watcher } from "./watcher";

export interface ImportOptions extends Destination {
  toolsFile?: string;
  /** Print the receipt as JSON. */
  json?: boolean;
  /** Follow the paths until this signal fires. */
  watchUntil?: AbortSignal;
  stdout?: Output;
  stderr?: Output;
}

const POLL_INTERVAL = SECOND;

/**
 * Imports logs with a progress line, then prints the receipt and returns it. Throws, with a message
 * for the user, only if the tools file is unusable or the server does not take the events.
 */
export async function importPaths(paths: readonly string[], options: ImportOptions): Promise<ImportReceipt> {
  const {
    toolsFile,
    json,
    watchUntil,
    stdout = process.stdout,
    stderr = process.stderr,
    ...destination
  } = options;
  const progress = new Progress(stderr);
  const importer = new Importer(destination, progress, watchUntil);
  let receipt: ImportReceipt;
  try {
    if (toolsFile) await importer.addToolsFile(toolsFile);
    await (watchUntil ? watch(paths, importer, progress, watchUntil) : readOnce(paths, importer));
    receipt = await importer.finish();
  } finally {
    progress.clear();
  }
  stdout.write(`${json ? JSON.stringify(receipt, null, 2) : formatReceipt(receipt)}\n`);
  return receipt;
}

async function readOnce(paths: readonly string[], importer: Importer): Promise<void> {
  async function read(path: string, fileTime: number): Promise<void> {
    const log = await importer.open(path, fileTime);
    await importer.feed(log, textStream(path));
    importer.close(log);
  }
  if (paths.includes(STANDARD_INPUT)) await read(STANDARD_INPUT, Date.now());
  for await (const found of findFiles(paths.filter((path) => path !== STANDARD_INPUT))) {
    if ("problem" in found) importer.skip(found.path, found.problem);
    else if (isSiblingTools(found.path)) await importer.siblingTools(found.path);
    else await read(found.path, found.stats.mtimeMs);
  }
}

async function watch(paths: readonly string[], importer: Importer, progress: Progress, until: AbortSignal) {
  if (paths.includes(STANDARD_INPUT))
    throw new Error("--watch follows files and folders, not standard input.");
  await importer.checkServer();
  progress.say(`Watching ${paths.join(", ")}. Press Ctrl+C to stop.`);
  const watcher = new Watcher(paths, importer);
  for (let isLast = false; !isLast;) {
    isLast = until.aborted;
    const before = { ...importer.counts };
    for (const problem of await watcher.poll()) progress.say(problem);
    const { accepted, calls, failures } = importer.counts;
    if (accepted > before.accepted) {
      const total = `${plural(calls, "call")} and ${plural(failures, "failure")} in all`;
      progress.say(`${plural(accepted - before.accepted, "new call")}; ${total}`);
    }
    await sleep(POLL_INTERVAL, undefined, { signal: until }).catch(() => {});
  }
}
