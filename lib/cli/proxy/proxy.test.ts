import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test, vi } from "vitest";
import { classify } from "../../core/classify";
import { startReceiver, vacantAddress } from "../../recorder/testing/receiver";

const CALL = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"lookup"}}\n';

async function setting() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "toolfault-proxy-")));
  const receiver = await startReceiver();
  onTestFinished(async () => (await receiver.close(), rmSync(folder, { recursive: true })));
  const spool = join(folder, "spool");
  const argsFor = (server: string[], url = receiver.url) => [
    "--import",
    "tsx",
    "lib/cli/main.ts",
    "proxy",
    "--url",
    url,
    "--spool",
    spool,
    "--",
    ...server,
  ];

  function proxy(server: string[], url?: string) {
    const child = spawn(process.execPath, argsFor(server, url));
    onTestFinished(() => void child.kill());
    const ended = Promise.all([buffer(child.stdout), text(child.stderr), once(child, "exit")]);
    return {
      child,
      ended: ended.then(([stdout, stderr, [code, signal]]) => ({ stdout, stderr, code, signal })),
    };
  }
  return { folder, spool, receiver, argsFor, proxy };
}

const script = (source: string) => [process.execPath, "-e", source];

test("between the official client and the filesystem server", async () => {
  const { folder, receiver, argsFor } = await setting();
  writeFileSync(join(folder, "note.txt"), "private é");
  const server = [
    process.execPath,
    "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
    folder,
  ];
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: argsFor(server), stderr: "ignore" }),
  );
  const { tools } = await client.listTools();
  const read = (path: unknown, name = "read_text_file") =>
    client.callTool({ name, arguments: { path } }).catch(() => undefined);
  expect(await read(join(folder, "note.txt"))).toMatchObject({ content: [{ text: "private é" }] });
  await read(join(folder, "missing.txt"));
  await read(7);
  await read("x", "reed_file");
  await client.close();

  const events = receiver.events().sort((a, b) => a.seq! - b.seq!);
  expect(events.map(classify)).toEqual([undefined, "not_found", "invalid_input", "unknown_tool"]);
  expect(events[0]!.toolVersion).toBeDefined();
  expect(new Set(receiver.batches.flatMap((batch) => batch.tools!.map(({ name }) => name))).size).toBe(
    tools.length,
  );
  expect(JSON.stringify(receiver.batches)).not.toContain("private é");
});

test("bytes, stderr and the exit code pass unchanged, whatever they are", async () => {
  const { child, ended } = (await setting()).proxy(
    script("console.error('hello'); process.exitCode = 3; process.stdin.pipe(process.stdout)"),
  );
  const bytes = Buffer.concat([
    Buffer.from("not json\r\n{\n"),
    Buffer.alloc(3_000_000, 0xff),
    Buffer.from("\nno line break"),
  ]);
  child.stdin.end(bytes);
  const { stdout, ...rest } = await ended;
  expect(stdout.equals(bytes)).toBe(true);
  expect(rest).toEqual({ stderr: "hello\n", code: 3, signal: null });
});

test("with no handshake, a JSON-RPC error is recorded", async () => {
  const { proxy, receiver } = await setting();
  const { child, ended } = proxy(
    script(
      `process.stdin.on("data", () => console.log('{"id":1,"error":{"code":-32602,"message":"Unknown tool: lookup"}}'))`,
    ),
  );
  child.stdin.end(CALL);
  await ended;
  expect(receiver.events()).toMatchObject([{ isError: true, errorCode: "-32602" }]);
  expect(receiver.events().map(classify)).toEqual(["unknown_tool"]);
});

test("a server that dies in mid-call while toolfault is down is reported by the next proxy", async () => {
  const { proxy, spool } = await setting();
  const { url, port } = await vacantAddress();
  const { child, ended } = proxy(script("process.stdin.on('data', () => process.exit(9))"), url);
  child.stdin.write(CALL);
  expect(await ended).toMatchObject({ code: 9, stderr: expect.stringContaining("cannot reach") });
  expect(readdirSync(spool)).toHaveLength(1);

  const receiver = await startReceiver([], { port });
  onTestFinished(async () => void (await receiver.close()));
  await proxy(script(""), url).ended;
  expect(receiver.events()).toMatchObject([
    { class: "unavailable", message: expect.stringContaining("code 9") },
  ]);
});

test.skipIf(process.platform === "win32")(
  "a signal reaches the server, and ends the proxy as it ended the server",
  async () => {
    const { proxy, receiver, folder } = await setting();
    const { child, ended } = proxy([
      ...script("process.stdin.on('data', () => fs.writeFileSync(process.argv[1], ''))"),
      join(folder, "called"),
    ]);
    child.stdin.write(CALL);
    await vi.waitFor(() => expect(readdirSync(folder)).toContain("called"), 20_000);
    child.kill("SIGTERM");
    expect(await ended).toMatchObject({ code: null, signal: "SIGTERM" });
    expect(receiver.events()).toMatchObject([{ class: "cancelled" }]);
  },
);

test("a command that does not exist is named", async () => {
  const { ended } = (await setting()).proxy(["no-such-mcp-server"]);
  expect(await ended).toMatchObject({
    code: 127,
    stderr: "toolfault: cannot start no-such-mcp-server: no such command.\n",
  });
});
