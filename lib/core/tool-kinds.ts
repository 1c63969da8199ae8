import { toWords } from "./rules/rule";

const SHELL =
  /(?:^|[ .-])(?:bash|shell|sh|zsh|terminal|cmd|(?:run|exec|execute|shell|terminal)[ -]command|exec)(?: tool| output)?$/;

const READER =
  /(?:^|[ .-])(?:read|cat|view|tail|head|grep|glob|logs?|contents?|output|snapshot|transcript|console)(?:$|[ .-])/;

/** A tool that runs a command, and so returns whatever a program printed. */
export function isShellTool(tool: string): boolean {
  return SHELL.test(toWords(tool));
}

/** A tool that returns somebody else's text, which may well be about errors. */
export function isReadingTool(tool: string): boolean {
  return READER.test(toWords(tool));
}
