/** The tool's own name, without the `mcp__server__` that a client puts before it. */
export function bareToolName(name: string): string {
  return /^mcp__.+?__(.+)$/.exec(name)?.[1] ?? name;
}

/** What tools past a project's limit are stored as. */
export const OTHER_TOOLS = "(other)";
