import { cp, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { generateDtsBundle } from "dts-bundle-generator";
import { build, type Format } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const ENTRY = join(ROOT, "lib/dispatch/index.ts");
const INLINED_TYPES = "@standard-schema/spec";

/** Builds the library, with its dependencies bundled in, for both packages under `root`. */
export async function buildLibrary(root = ROOT): Promise<void> {
  const folder = join(root, "dist/library");
  await mkdir(folder, { recursive: true });
  const [sources] = await Promise.all([
    bundle("esm", join(folder, "index.js")),
    bundle("cjs", join(folder, "index.cjs")),
  ]);
  const [types = ""] = generateDtsBundle(
    [
      {
        filePath: ENTRY,
        libraries: { inlinedLibraries: [INLINED_TYPES] },
        output: { noBanner: true, exportReferencedTypes: false },
      },
    ],
    { preferredConfigPath: join(ROOT, "packages/dispatch/tsconfig.json") },
  );
  await writeFile(join(folder, "index.d.ts"), types);
  await writeFile(join(folder, "index.d.cts"), types);
  await writeFile(join(folder, "LICENSES.txt"), await licencesOf(sources));

  const copy = join(root, "packages/dispatch/dist");
  await rm(copy, { recursive: true, force: true });
  await cp(folder, copy, { recursive: true });
}

/** Gives the paths of the files that went in. */
async function bundle(format: Format, outfile: string): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [ENTRY],
    outfile,
    format,
    bundle: true,
    platform: "node",
    target: "node20",
    external: ["@anthropic-ai/sdk"],
    // The SDK knows a `ToolError` only from its own module format, so CommonJS has to `require` it.
    supported: { "dynamic-import": format === "esm" },
    legalComments: "none",
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

/** Our licence, and that of each bundled package. */
async function licencesOf(sources: string[]): Promise<string> {
  const packages = sources.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const folders = new Set([".", ...packages.sort(), `node_modules/${INLINED_TYPES}`]);
  const notices = [...folders].map(async (relative) => {
    const folder = join(ROOT, relative);
    const { name, license } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
    const file = (await readdir(folder)).find((each) => /^licen[cs]e/i.test(each));
    return `${name} (${license})\n\n${file ? await readFile(join(folder, file), "utf8") : ""}`;
  });
  return (await Promise.all(notices)).join("\n\n----\n\n");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildLibrary();
