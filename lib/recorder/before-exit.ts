const pending = new Set<() => void>();

function runPending(): void {
  const tasks = [...pending];
  pending.clear();
  for (const task of tasks) task();
}

/** Runs `task` once, when the process has nothing else left to do. All tasks share one listener. */
export function onceBeforeExit(task: () => void): void {
  if (pending.has(task)) return;
  if (pending.size === 0) process.once("beforeExit", runPending);
  pending.add(task);
}

export function cancelBeforeExit(task: () => void): void {
  if (pending.delete(task) && pending.size === 0) process.off("beforeExit", runPending);
}
