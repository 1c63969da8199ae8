import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { CallEvent } from "../../core/event";
import type { RecordingOptions } from "../options";
import { Recorder } from "../recorder";
import { startReceiver } from "./receiver";

let made = 0;
export const event = (isError = false, input: unknown = {}): CallEvent => ({
  id: `e${++made}`,
  tool: "lookup",
  conversation: "c",
  at: "2031-01-02T03:04:05.000Z",
  isError,
  input,
});

export function recorderWith(options: RecordingOptions) {
  const warnings: string[] = [];
  const recorder = new Recorder({ onWarning: (text) => warnings.push(text), ...options });
  onTestFinished(async () => void (await recorder.close({ timeoutMs: 0 })));
  return { recorder, warnings };
}

export async function receiverWith(...args: Parameters<typeof startReceiver>) {
  const receiver = await startReceiver(...args);
  onTestFinished(async () => void (await receiver.close()));
  return receiver;
}

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "toolfault-recorder-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Folders under a file cannot be made, even by root. */
export const READ_ONLY_DISK = {
  XDG_DATA_HOME: join(import.meta.filename, "data"),
  TMPDIR: join(import.meta.filename, "tmp"),
};

export function withReadOnlyDisk(): void {
  for (const [name, value] of Object.entries(READ_ONLY_DISK)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}
