const callbacksBySignal = new WeakMap<AbortSignal, Set<() => void>>();

/** Listens to a signal until the returned function is called. Any number of calls share one listener. */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  let callbacks = callbacksBySignal.get(signal);
  if (!callbacks) {
    const created = (callbacks = new Set());
    callbacksBySignal.set(signal, created);
    signal.addEventListener("abort", () => created.forEach((each) => each()), { once: true });
  }
  callbacks.add(callback);
  return () => void callbacks.delete(callback);
}
