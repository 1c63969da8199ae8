// The entry of the thread that runs analysis. Tinypool calls the default export.
import { runInThisThread, type RunTask } from "../analysis/tasks";

export default function run([name, input]: Parameters<RunTask>): Promise<unknown> {
  return runInThisThread(name, input);
}
