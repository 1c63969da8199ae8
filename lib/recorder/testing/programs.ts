import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { buildSync } from "esbuild";
import { onTestFinished } from "vitest";
import type { RecordingOptions } from "../options";

let bundle: string | undefined;

/** Bundled, because a loader such as tsx listens for signals itself. */
function recorderSource(): string {
  const entryPoints = [`${import.meta.dirname}/../recorder.ts`];
  const options = { bundle: true, write: false, platform: "node", globalName: "library" } as const;
  return (bundle ??= buildSync({ entryPoints, format: "iife", ...options }).outputFiles[0]!.text);
}

interface Surroundings {
  env?: Record<string, string>;
  /** The most that the program may write to a file, in blocks of 512 bytes. */
  fileBlocks?: number;
}

/** Runs `body` in a new process, with `recorder` and `record(count, input)`. One call in twenty fails. */
export function runProgram(options: RecordingOptions, body: string, { env, fileBlocks }: Surroundings = {}) {
  const source = `${recorderSource()}
    const recorder = new library.Recorder(${JSON.stringify(options)});
    function record(count, input = {}) {
      for (let index = 1; index <= count; index++) {
        const at = new Date().toISOString();
        recorder.record({ id: crypto.randomUUID(), tool: "lookup", conversation: "c", at, isError: index % 20 === 0, input });
      }
    }
    const stayAlive = () => setInterval(() => {}, 1000);
    (async () => { ${body} })();`;
  const limited = ["sh", "-c", `ulimit -f ${fileBlocks}; exec "$0"`];
  const [command, ...args] = [...(fileBlocks ? limited : []), process.execPath];
  const child = spawn(command!, args, { env: { ...process.env, ...env } });
  onTestFinished(() => void child.kill("SIGKILL"));
  child.stdin.end(source);
  const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return ended.then(([stdout, stderr, [code, signal]]) => ({ stdout, stderr, code, signal }));
}
