import spawn from "cross-spawn";

/** Neither the checkout's npm nor the user's own toolfault settings may reach what is under test. */
export const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(TOOLFAULT_|npm_config_local_prefix$)/.test(name)),
) as NodeJS.ProcessEnv;

/** Gives what the program printed, and throws with it if the program fails. */
export function run(cwd: string, program: string, ...args: string[]): string {
  const { status, stdout, stderr, error } = spawn.sync(program, args, { cwd, env: ENV, encoding: "utf8" });
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed:\n${error ?? stdout + stderr}`);
  return stdout;
}
