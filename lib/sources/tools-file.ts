import type { ToolDefinition } from "../core/event";
import { toolVersionOf } from "../core/ids";
import { isObject } from "../core/json";
import { readDefinitions } from "../formats/definitions";
import { RecordSplitter } from "./json/records";
import { fileProblem, textStream } from "./text-stream";

export interface ToolsFile {
  tools: ToolDefinition[];
  /** Entries that were left out, and why. */
  notes: string[];
}

/** Reads definitions in Anthropic, MCP or OpenAI form. Throws an error that names the file and the cause. */
export async function readToolsFile(path: string): Promise<ToolsFile> {
  try {
    let text = "";
    for await (const piece of textStream(path)) text += piece;
    return parseToolsFile(text);
  } catch (error) {
    throw new Error(`${path}: ${fileProblem(error)}`, { cause: error });
  }
}

/** Takes a list, one definition a line, a request body, or the answer to MCP's `tools/list`. */
export function parseToolsFile(text: string): ToolsFile {
  const entries: unknown[] = [];
  const splitter = new RecordSplitter({
    record: (value) => entries.push(...entriesOf(value)),
    malformed(cause, line) {
      throw new Error(`line ${line}: ${cause}`);
    },
  });
  splitter.push(text);
  splitter.end();

  const file: ToolsFile = { tools: [], notes: [] };
  entries.forEach((entry, index) => {
    const [tool] = readDefinitions([entry]);
    if (tool) file.tools.push(tool);
    else file.notes.push(`entry ${index + 1} is left out: it needs a name and an input schema`);
  });
  if (file.tools.length > 0) return file;
  throw new Error(
    "no tool definitions: each needs a name and one of input_schema, inputSchema or parameters",
  );
}

export function holdsToolDefinitions(value: unknown): boolean {
  return readDefinitions(entriesOf(value)).length > 0;
}

function entriesOf(value: unknown): unknown[] {
  if (!isObject(value)) return [value];
  const list = value.tools ?? value.functions ?? (isObject(value.result) ? value.result.tools : undefined);
  return Array.isArray(list) ? list : [value];
}

/** A name that has several versions is left out, as nothing says which one a call used. */
export function versionsByName(tools: readonly ToolDefinition[]): Map<string, string | undefined> {
  const versions = new Map<string, string | undefined>();
  for (const tool of tools) {
    const version = toolVersionOf(tool);
    versions.set(
      tool.name,
      versions.has(tool.name) && versions.get(tool.name) !== version ? undefined : version,
    );
  }
  return versions;
}
