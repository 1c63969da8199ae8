import { MINUTE, SECOND } from "../core/durations";
import { cleanupStep } from "../store/cleanup";
import { rebuildStep } from "../store/derive/rebuild";
import { studyStep } from "../store/derive/study";
import { retentionStep } from "../store/retention/step";
import { alertJobs } from "./alerting";
import type { App } from "./app";
import type { Job } from "./jobs";
import { wipeJob } from "./wipe-job";

/** What every server does besides answering. Any number of servers may do it at once. */
export function backgroundJobs(app: App): Job[] {
  const { db, now } = app;
  return [
    { name: "Redacting what was stored before", idleMs: MINUTE, step: () => cleanupStep(db) },
    { name: "Judging stored failures again", idleMs: SECOND, step: () => rebuildStep(db) },
    {
      name: "Looking for the causes of failures",
      idleMs: 5 * SECOND,
      givesWay: app.admission.isBusy,
      step: () => studyStep(db, now()),
    },
    { name: "Deleting what is no longer kept", idleMs: 10 * SECOND, step: () => retentionStep(db, now()) },
    wipeJob(db),
    ...alertJobs(app),
  ];
}
