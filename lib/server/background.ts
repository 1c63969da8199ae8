import { SECOND } from "../core/durations";
import { runNextJob } from "../pipeline/jobs/runner";
import { alertLoops } from "./alerting";
import type { App } from "./app";
import type { Loop } from "./loops";
import { wipeLoop } from "./wipe-loop";

/** What every server does besides answering. Any number of servers may do it at once. */
export function backgroundLoops(app: App): Loop[] {
  return [
    {
      name: "Updating stored calls",
      idleMs: SECOND,
      step: () =>
        runNextJob(app, {
          kinds: ["erase", "expire", "redact", "reprocess", "redact-groups"],
          dueBy: app.now(),
        }),
    },
    {
      name: "Looking for the causes of failures",
      idleMs: SECOND / 2,
      givesWay: app.admission.isBusy,
      step: () => runNextJob(app, { kinds: ["analyse"], dueBy: app.now() }),
    },
    wipeLoop(app.db),
    ...alertLoops(app),
  ];
}
