import type { Selectable } from "kysely";
import type { JobKind } from "./column-types";
import type { Reader, Tables, Transaction } from "./db/database";
import { insertRows, isIn, lesser } from "./db/rows";

export type Job = Selectable<Tables["jobs"]>;
export type JobRequest = Pick<Job, "kind" | "subject" | "requestedAt"> &
  Partial<Pick<Job, "dueAt" | "since">>;

/** The subject of a job for a whole project. */
export const WHOLE_PROJECT = "";

/** A job that is asked for again first ends the pass that it has begun, so that requests cannot keep it from ending. */
export async function requestJobs(tx: Transaction, project: string, requests: JobRequest[]): Promise<void> {
  if (requests.length === 0) return;
  const rows = requests.map((request) => ({
    since: 0,
    dueAt: request.requestedAt,
    ...request,
    leasedUntil: 0,
    attempts: 0,
  }));
  await insertRows(tx, "jobs", project, rows)
    .onConflict((conflict) =>
      conflict.columns(["project", "kind", "subject"]).doUpdateSet((eb) => ({
        againSince: lesser(eb.ref("jobs.againSince"), eb.ref("excluded.since")),
        againAt: lesser(eb.ref("jobs.againAt"), eb.ref("excluded.requestedAt")),
        dueAt: lesser(eb.ref("jobs.dueAt"), eb.ref("excluded.dueAt")),
      })),
    )
    .execute();
}

export interface JobFilter {
  project?: string;
  kinds?: JobKind[];
  requestedBy?: number;
  dueBy?: number;
}

function selectJobs(db: Reader, { project, kinds, requestedBy, dueBy }: JobFilter) {
  return db
    .selectFrom("jobs as j")
    .selectAll("j")
    .where((eb) => eb.and({ "j.project": project }))
    .$if(kinds !== undefined, (query) => query.where((eb) => isIn(eb.ref("j.kind"), kinds!)))
    .$if(requestedBy !== undefined, (query) => query.where("j.requestedAt", "<=", requestedBy!))
    .$if(dueBy !== undefined, (query) => query.where("j.dueAt", "<=", dueBy!));
}

export function listJobs(db: Reader, filter: JobFilter): Promise<Job[]> {
  return selectJobs(db, filter).execute();
}

/** The job that has been due longest, of those that no server holds and no job of an earlier kind precedes. */
export function nextJob(
  db: Reader,
  filter: JobFilter,
  waitsFor: [JobKind, JobKind[]][],
  now: number,
): Promise<Job | undefined> {
  return selectJobs(db, filter)
    .where("j.leasedUntil", "<=", now)
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom("jobs as other")
            .select("other.kind")
            .whereRef("other.project", "=", "j.project")
            .where((eb) =>
              eb.or(
                waitsFor.map(([kind, earlier]) =>
                  eb("j.kind", "=", kind).and(isIn(eb.ref("other.kind"), earlier)),
                ),
              ),
            )
            .where((eb) =>
              eb("other.subject", "in", [eb.ref("j.subject"), eb.val(WHOLE_PROJECT)]).or(
                "j.subject",
                "=",
                WHOLE_PROJECT,
              ),
            ),
        ),
      ),
    )
    .orderBy("j.dueAt")
    .orderBy("j.subject")
    .limit(1)
    .executeTakeFirst();
}

const keyOf = ({ project, kind, subject, leasedUntil }: Job) => ({ project, kind, subject, leasedUntil });

/** Changes a job, unless its lease has changed hands since it was read. Gives it as it is then. */
export function updateJob(tx: Transaction, job: Job, change: Partial<Job>): Promise<Job | undefined> {
  return tx
    .updateTable("jobs")
    .set(change)
    .where((eb) => eb.and(keyOf(job)))
    .returningAll()
    .executeTakeFirst();
}

/** Takes a job for one step, unless another server was first. A pass that has not begun serves all requests so far. */
export async function leaseJob(tx: Transaction, job: Job, until: number): Promise<Job | undefined> {
  const leased = await updateJob(tx, job, { leasedUntil: until, dueAt: until, attempts: job.attempts + 1 });
  if (!leased || leased.cursor !== null || leased.againAt === null) return leased;
  const [since, requestedAt] = [
    Math.min(leased.since, leased.againSince!),
    Math.min(leased.requestedAt, leased.againAt),
  ];
  return updateJob(tx, leased, { since, requestedAt, againSince: null, againAt: null });
}

/** The job as it is now, unless its lease has changed hands. */
export function reloadJob(db: Reader, job: Job): Promise<Job | undefined> {
  return db
    .selectFrom("jobs")
    .selectAll()
    .where((eb) => eb.and(keyOf(job)))
    .executeTakeFirst();
}

export async function deleteJobs(
  tx: Transaction,
  which: Pick<Job, "project"> & Partial<Pick<Job, "kind" | "subject">>,
): Promise<void> {
  const { project, kind, subject } = which;
  await tx
    .deleteFrom("jobs")
    .where((eb) => eb.and({ project, kind, subject }))
    .execute();
}
