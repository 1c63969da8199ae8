import { MessageChannel, receiveMessageOnPort, Worker, type MessagePort } from "node:worker_threads";
import { outcomeOfAnswer, requestTo, type Endpoint, type PostOutcome } from "./post-batch";

/** The worker's source is a string, because the library is one bundled file and an app may bundle it again. */
const WORKER = `
  const { port, answered } = require("node:worker_threads").workerData;
  function answer(message) {
    port.postMessage(message);
    Atomics.add(answered, 0, 1);
    Atomics.notify(answered, 0);
  }
  port.on("message", async ({ id, url, headers, body }) => {
    try {
      const response = await new Promise((resolve, reject) => {
        const client = require(url.startsWith("https:") ? "node:https" : "node:http");
        client.request(url, { method: "POST", headers }, resolve).on("error", reject).end(body);
      });
      const text = await require("node:stream/consumers").text(response);
      answer({ id, status: response.statusCode, text, retryAfter: response.headers["retry-after"] });
    } catch (error) {
      answer({ id, error: error.message || String(error.code) });
    }
  });`;

type Answer = { id: number } & ({ status: number; text: string; retryAfter?: string } | { error: string });

let thread: { port: MessagePort; answered: Int32Array } | undefined;
let lastId = 0;

/** `postBatch` for a process that is ending: a thread makes the request while this one waits. Never throws. */
export function postBatchSync(endpoint: Endpoint, body: string, deadline: number): PostOutcome {
  try {
    const { port, answered } = (thread ??= startThread());
    const { target, headers } = requestTo(endpoint);
    const id = ++lastId;
    port.postMessage({ id, url: target.href, headers, body });
    for (;;) {
      const seen = Atomics.load(answered, 0);
      const answer = receiveMessageOnPort(port)?.message as Answer | undefined;
      if (answer?.id === id) {
        if ("error" in answer) throw new Error(answer.error);
        return outcomeOfAnswer(answer.status, answer.text, answer.retryAfter);
      }
      if (Date.now() >= deadline) throw new Error("no answer in time");
      if (!answer) Atomics.wait(answered, 0, seen, deadline - Date.now());
    }
  } catch (error) {
    return { kind: "unreachable", reason: (error as Error).message };
  }
}

function startThread(): NonNullable<typeof thread> {
  const { port1, port2 } = new MessageChannel();
  const answered = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(WORKER, {
    eval: true,
    // The host's preloaded modules must not run again.
    execArgv: [],
    env: { ...process.env, NODE_OPTIONS: "" },
    workerData: { port: port2, answered },
    transferList: [port2],
  });
  worker.on("error", () => {}).unref();
  return { port: port1, answered };
}
