import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { buildLibrary } from "./build-library";

const root = mkdtempSync(join(tmpdir(), "toolfault-package-"));
const installed = join(root, "node_modules/toolfault-dispatch");

beforeAll(async () => {
  await buildLibrary(root);
  cpSync(join(root, "packages/dispatch"), installed, { recursive: true });
  cpSync("packages/dispatch/package.json", join(installed, "package.json"));
  cpSync(join(root, "dist"), join(root, "node_modules/toolfault/dist"), { recursive: true });
  cpSync("package.json", join(root, "node_modules/toolfault/package.json"));
}, 180_000);
afterAll(() => rmSync(root, { recursive: true }));

test("the package is under 5 MB", () => {
  const sizes = readdirSync(installed, { recursive: true, encoding: "utf8" }).map(
    (name) => statSync(join(installed, name)).size,
  );
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(5_000_000);
});

test("with nothing else installed, each package and module format knows the others' failures", () => {
  const script = `
    import { createRequire } from "node:module";
    const names = ["toolfault", "toolfault-dispatch"];
    const copies = [...(await Promise.all(names.map((name) => import(name)))), ...names.map(createRequire(import.meta.url))];
    for (const { createDispatcher, defineTool } of copies) for (const { ToolFailure } of copies) {
      const run = () => { throw new ToolFailure("declined", "No.", { next: "Ask." }); };
      const tools = [defineTool({ name: "t", inputSchema: { type: "object" }, run })];
      const content = [{ type: "tool_use", id: "toolu_1", name: "t", input: {} }];
      const reply = await createDispatcher({ tools, record: false }).conversation().dispatch({ content });
      console.log(reply.content[0].content);
    }`;
  writeFileSync(join(root, "agent.mjs"), script);
  expect(execFileSync(process.execPath, [join(root, "agent.mjs")], { encoding: "utf8" })).toBe(
    "Declined: No. Ask.\n".repeat(16),
  );
});
