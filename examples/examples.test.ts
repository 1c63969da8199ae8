import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { asking, use } from "../lib/dispatch/testing/harness";
import { saying, startMessagesServer } from "../lib/dispatch/testing/messages-server";
import { startReceiver } from "../lib/recorder/testing/receiver";

test.each(["agent-loop", "tool-runner", "middleware", "strict"])(
  "%s.ts runs, and records a mistake and its retry",
  async (name) => {
    const ids = ["42", "CUS-00000042"];
    const { baseURL } = await startMessagesServer([
      ...ids.map((id) => asking(use("get_customer", { id }))),
      saying("Gold."),
    ]);
    const receiver = await startReceiver();
    onTestFinished(async () => void (await receiver.close()));
    const env = {
      PATH: process.env.PATH,
      ANTHROPIC_BASE_URL: baseURL,
      ANTHROPIC_API_KEY: "fake",
      TOOLFAULT_URL: receiver.url,
    };
    const args = ["--import", "tsx", join(import.meta.dirname, `${name}.ts`)];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    expect(stdout.trim()).toBe("Gold.");
    expect(
      receiver
        .events()
        .map(({ isError }) => isError)
        .sort(),
    ).toEqual([false, true]);
  },
);
