import { toWords } from "./rules/rule";

const SHELL =
  /^(?:(?:run|exec|execute|local|container)[ .-](?:in )?)?(?:bash|(?:power )?shell|powershell|sh|zsh|terminal|cmd|command|exec)(?:[ .-](?:command|cmd|tool|exec|output))?$/;

const READER =
  /(?:^|[ .-])(?:read|cat|view|tail|head|grep|glob|logs?|contents?|output|snapshot|transcript|console)(?:$|[ .-])/;

/** A tool that runs a command, and so returns whatever a program printed. */
export function isShellTool(tool: string): boolean {
  return SHELL.test(toWords(ownName(tool)));
}

/** A tool that returns somebody else's text, which may well be about errors. */
export function isReadingTool(tool: string): boolean {
  return READER.test(toWords(ownName(tool)));
}

/** Without the name of its server, which may be "shell" or "logs" for tools of any kind. */
export function ownName(tool: string): string {
  return tool.split("__").at(-1) ?? tool;
}
