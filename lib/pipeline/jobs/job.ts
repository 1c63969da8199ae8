import type { Transaction } from "../../store/db/database";
import type { Job } from "../../store/jobs";
import type { Pipeline } from "../pipeline";

/** What is left of a job after a step: nothing, or another step from `cursor`, at once or at `dueAt`. */
export type Remainder = "done" | Partial<Pick<Job, "cursor" | "dueAt">>;

/**
 * One short step of a job. It does its slow work first, with no lock held, and gives the writes that end it. Those are
 * committed together with the job's progress, so a step takes effect once, whatever crashes.
 */
export type Step = (job: Job, pipeline: Pipeline) => Promise<(tx: Transaction) => Promise<Remainder>>;
