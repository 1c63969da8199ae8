import { setImmediate } from "node:timers";

/** What a recorder does as its process ends. None of these may throw. */
export interface ExitHooks {
  /** The process has run out of work, and can still wait for a request. */
  beforeExit(): void;
  /** The process may end at any moment, so these two are synchronous. */
  save(): void;
  send(deadline: number): void;
  /** The process is ending. */
  exit(): void;
}

const SIGNALS: NodeJS.Signals[] =
  process.platform === "win32" ? ["SIGINT", "SIGTERM"] : ["SIGINT", "SIGTERM", "SIGHUP"];
/** For all recorders together. */
const EXIT_WAIT_MS = 1_000;
const IDLE_TURN_MS = 2;

const untilExit = new Set<ExitHooks>();
const untilIdle = new Set<ExitHooks>();
const untilSignal = new Set<ExitHooks>();
let isListeningForSignals = false;
let isReleasingSignals = false;

/** Runs the hooks when the process ends by itself, by `process.exit` or by an uncaught error. */
export function watchExit(hooks: ExitHooks): void {
  if (untilIdle.has(hooks)) return;
  if (untilExit.size === 0) process.on("beforeExit", onIdle).on("exit", onExit);
  untilExit.add(hooks);
  untilIdle.add(hooks);
}

export function unwatchExit(hooks: ExitHooks): void {
  untilIdle.delete(hooks);
  if (untilExit.delete(hooks) && untilExit.size === 0) process.off("beforeExit", onIdle).off("exit", onExit);
}

/** Runs the hooks on a signal too. A listener needs the event loop, so keep it only while there is something to lose. */
export function watchSignals(hooks: ExitHooks): void {
  untilSignal.add(hooks);
  if (isListeningForSignals) return;
  isListeningForSignals = true;
  for (const signal of SIGNALS) process.prependListener(signal, onSignal);
}

export function unwatchSignals(hooks: ExitHooks): void {
  if (!untilSignal.delete(hooks) || untilSignal.size > 0 || isReleasingSignals) return;
  isReleasingSignals = true;
  releaseSignalsWhenIdle(-Infinity);
}

/**
 * Node loses a pending signal when its last listener is removed. So this waits for a quick turn of the event
 * loop, in which any pending signal has just been delivered.
 */
function releaseSignalsWhenIdle(lastTurn: number): void {
  setImmediate(() => {
    const now = performance.now();
    if (untilSignal.size === 0 && now - lastTurn > IDLE_TURN_MS) return releaseSignalsWhenIdle(now);
    isReleasingSignals = false;
    if (untilSignal.size === 0) stopListeningForSignals();
  });
}

function stopListeningForSignals(): void {
  isListeningForSignals = false;
  for (const signal of SIGNALS) process.off(signal, onSignal);
}

function onIdle(): void {
  const waiting = [...untilIdle];
  untilIdle.clear();
  for (const hooks of waiting) hooks.beforeExit();
}

function onExit(): void {
  saveAndSend();
  for (const hooks of untilExit) hooks.exit();
}

function saveAndSend(): void {
  const deadline = Date.now() + EXIT_WAIT_MS;
  // All save first, since SIGKILL may cut the wait short.
  for (const hooks of untilExit) hooks.save();
  for (const hooks of untilExit) hooks.send(deadline);
}

/**
 * Runs first and removes itself, so the host's listeners find the process as it would be without this one.
 * `signal-exit` runs last, and so kills a host in the middle of a shutdown that began in a `once` listener.
 */
function onSignal(signal: NodeJS.Signals): void {
  // Saves even if the app has its own listeners, since one may end the process without an `exit` event.
  saveAndSend();
  untilSignal.clear();
  stopListeningForSignals();
  if (process.listenerCount(signal) > 0) return;
  for (const hooks of untilExit) hooks.exit();
  process.kill(process.pid, signal);
}
