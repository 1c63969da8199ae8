import { Command, Option } from "commander";
import { INPUT_POLICIES, type InputPolicy } from "../recorder/options";
import { defaultSpoolFolder } from "../recorder/spool-place";
import { explicitProject, withServerOptions, type ClientOptions } from "./options";
import { runProxy } from "./proxy/run-proxy";

interface Options extends ClientOptions {
  spool?: string;
  recordInputs: InputPolicy;
}

export function proxyCommand(): Command {
  // With a named folder each event is written at once, since a client may end its servers with SIGKILL.
  const spool = defaultSpoolFolder(process.env);
  const command = new Command("proxy")
    .description("stand in for a stdio MCP server, and record its tool calls")
    .usage("[options] -- COMMAND…")
    .argument("<command>", "the MCP server's command")
    .argument("[args...]", "its arguments")
    .option("--spool <folder>", "where events wait while toolfault is down", spool)
    .addOption(
      new Option("--record-inputs <when>", "which calls have their input recorded")
        .choices(INPUT_POLICIES)
        .default("always"),
    )
    .passThroughOptions();
  return withServerOptions(command).action(
    (server: string, args: string[], { url, key, spool, recordInputs }: Options) =>
      runProxy(server, args, { url, key, spool, recordInputs, project: explicitProject(command) }),
  );
}
