import { Tinypool } from "tinypool";
import type { RunTask } from "../analysis/tasks";
import { SECOND } from "../core/durations";

/** Runs analysis off the thread that serves requests. An idle thread ends, which gives its memory back. */
export function startAnalysisThread(): { runTask: RunTask; stop(): Promise<void> } {
  const filename = new URL("analysis-worker.js", import.meta.url).href;
  const pool = new Tinypool({ filename, minThreads: 0, maxThreads: 2, idleTimeout: 20 * SECOND });
  return { runTask: (...task) => pool.run(task), stop: () => pool.destroy() };
}
