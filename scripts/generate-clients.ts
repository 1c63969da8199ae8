import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, resolve } from "node:path";

const PROVIDERS = ["sqlite", "postgresql"];
const GENERATED = "lib/store/generated";

const prisma = createRequire(import.meta.url).resolve("prisma/build/index.js");
const schema = readFileSync("prisma/schema.prisma", "utf8");
// Generating needs no schema engine, and naming any file stops Prisma from downloading one.
const PATH = `${resolve("node_modules/.bin")}${delimiter}${process.env.PATH}`;
const env = { ...process.env, PATH, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" };

mkdirSync(GENERATED, { recursive: true });
for (const provider of PROVIDERS) {
  const copy = `${GENERATED}/${provider}.prisma`;
  writeFileSync(
    copy,
    schema
      .replace(`../${GENERATED}/sqlite`, `./${provider}`)
      .replace(`"../${GENERATED}"`, '"."')
      .replace('"sqlite"', `"${provider}"`),
  );
  execFileSync(process.execPath, [prisma, "generate", "--no-hints", "--schema", copy], {
    env,
    stdio: "pipe",
  });
}
