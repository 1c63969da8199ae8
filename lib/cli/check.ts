import { Command } from "commander";
import { sum } from "d3-array";
import { createClient } from "../api/client";
import { isApiError } from "../api/errors";
import type { ToolReplay } from "../api/schemas";
import type { ToolDefinition } from "../core/event";
import { fieldName } from "../core/pointer";
import { plural } from "../core/text";
import { lintDefinitions, type LintMessage } from "../schema/lint";
import { readToolsFile } from "../sources/tools-file";
import { COULD_NOT_CHECK, explicitProject, withClientOptions, type ClientOptions } from "./options";
import { printable } from "./reading/terminal";

interface Options extends ClientOptions {
  replay: boolean;
}

interface Report {
  ok: boolean;
  tools: number;
  /** Entries of the file that are not tool definitions. */
  skipped: string[];
  lint: LintMessage[];
  /** Null if nothing was replayed. */
  replay: ToolReplay[] | null;
}

export function checkCommand(): Command {
  const command = new Command("check")
    .description("lint tool definitions, and replay recorded working inputs against them")
    .argument("<file>", "tool definitions, in Anthropic, MCP or OpenAI form")
    .option("--no-replay", "only lint, and ask no server");
  return withClientOptions(command).action(async (file: string, options: Options) => {
    const report = await check(file, options, command).catch((error: Error) =>
      command.error(error.message, { exitCode: COULD_NOT_CHECK }),
    );
    console.log(options.json ? JSON.stringify(report, null, 2) : describe(report, options));
    if (!report.ok) process.exitCode = 1;
  });
}

async function check(file: string, options: Options, command: Command): Promise<Report> {
  const { tools, notes } = await readToolsFile(file);
  const lint = lintDefinitions(tools);
  const refused = new Set(lint.filter(({ level }) => level === "error").map(({ tool }) => tool));
  const replay = options.replay
    ? await replayOnServer(
        tools.filter(({ name }) => !refused.has(name)),
        options,
        command,
      )
    : null;
  const ok = refused.size === 0 && !replay?.some(({ broken }) => broken > 0);
  return { ok, tools: tools.length, skipped: notes, lint, replay };
}

async function replayOnServer(tools: ToolDefinition[], options: Options, command: Command) {
  try {
    const body = { project: explicitProject(command), tools };
    return (await createClient(options).call("replay", { body })).tools;
  } catch (error) {
    // If the user named a server it must answer, or a breaking change could pass unnoticed.
    const isOptional = command.getOptionValueSource("url") === "default";
    if (isOptional && isApiError(error) && error.status === 0) return null;
    throw error;
  }
}

function describe({ tools, skipped, lint, replay }: Report, options: Options): string {
  const count = (level: LintMessage["level"]) =>
    plural(lint.filter((message) => message.level === level).length, level);
  const lines = [
    ...skipped.map((note) => `skipped  ${note}`),
    ...lint.map(
      ({ level, tool, path, message }) =>
        `${level.padEnd(7)}  ${tool}${path && ` ${fieldName(path)}`}: ${message}`,
    ),
    ...(replay ?? []).flatMap(({ tool, working, breaks }) =>
      breaks.map(
        ({ summary, inputs, call }) =>
          `break    ${tool}: ${summary} (${inputs} of ${plural(working, "working input")}, such as call ${call})`,
      ),
    ),
    `${plural(tools, "tool")}: ${count("error")}, ${count("warning")}, ${count("note")}.`,
    replay
      ? describeReplay(replay)
      : `Nothing was replayed${options.replay ? `: no server answers at ${options.url}` : ""}.`,
  ];
  return lines.map((line) => printable(line.replaceAll("\n", " "))).join("\n");
}

function describeReplay(replay: ToolReplay[]): string {
  const replayed = replay.filter(({ working }) => working > 0);
  if (replayed.length === 0) return "Nothing was replayed: the project has no working inputs of these tools.";
  const inputs = plural(
    sum(replayed, ({ working }) => working),
    "working input",
  );
  return `Replayed ${inputs} of ${plural(replayed.length, "tool")}: ${sum(replayed, ({ broken }) => broken)} would break.`;
}
