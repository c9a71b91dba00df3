import type { Client } from "../../proto/client.js";
import { Period, RunState, runStateToNumber } from "../../proto/gen/tickwheel/v1/run.js";
import { DAY, HOUR, MINUTE, toTimestamp } from "../../proto/time.js";
import type { Database } from "../../sql/database.js";
import { addCounts, countFor } from "../../sql/history/add-counts.js";
import type { RunCountRow } from "../../sql/tables/runs.js";
import { runRow, storeRuns } from "../support/stored-runs.js";
import { milliseconds, quantile } from "./measure.js";

const BATCH = 20_000;
const SPAN = 20 * DAY;
const BUSY_JOBS = 20;
/** It has one run in a million, and so has its app. */
const RARE = { jobId: BUSY_JOBS + 1, appId: 2, app: "bench-1" };

const FAILING_JOB = BUSY_JOBS;
const MINUTELY_JOB = BUSY_JOBS + 2;

/** Twenty days of runs. One job always failed, and the others once in 50 times. */
export async function storeHistory(database: Database, count: number, apps: number): Promise<void> {
  const firstId = (await database.adapter.increment(database.db, "run", count)) - count + 1;
  const since = Date.now() - SPAN - HOUR;
  for (let done = 0; done < count; done += BATCH) {
    const rows = Array.from({ length: Math.min(BATCH, count - done) }, (_, offset) => {
      const n = done + offset;
      const owner = n % 1_000_000 ? { job_id: (n % BUSY_JOBS) + 1 } : { job_id: RARE.jobId, app_id: RARE.appId };
      const state = runStateToNumber(n % 49 && owner.job_id !== FAILING_JOB ? RunState.SUCCEEDED : RunState.FAILED);
      return runRow({ id: firstId + n, due_at: since + Math.floor((n * SPAN) / count), state, ...owner });
    });
    await database.transaction((trx) => storeRuns(trx, rows));
  }
  if (!count) return;
  await storeMinutelyJob(database, since);
  await storeCountsOfOtherApps(database, apps);
}

async function storeMinutelyJob(database: Database, since: number): Promise<void> {
  const length = SPAN / MINUTE;
  const firstId = (await database.adapter.increment(database.db, "run", length)) - length + 1;
  const rows = Array.from({ length }, (_, n) =>
    runRow({ id: firstId + n, due_at: since + n * MINUTE, job_id: MINUTELY_JOB }),
  );
  await database.transaction((trx) => storeRuns(trx, rows));
}

/** As if each had had a run in every minute of the last day. */
async function storeCountsOfOtherApps(database: Database, apps: number): Promise<void> {
  for (let at = Date.now() - DAY; at < Date.now() - MINUTE; at += MINUTE) {
    const counts = new Map<string, RunCountRow>();
    for (let appId = RARE.appId + 1; appId <= apps; appId++) countFor(counts, MINUTE, at, appId).skipped++;
    await addCounts(database, counts.values());
  }
}

/** The median and the slowest of five calls of each list and report. */
export async function timeQueries({ run, job, audit }: Client): Promise<Record<string, string>> {
  const ago = (days: number): string | undefined => toTimestamp(Date.now() - days * DAY);
  const failed = [RunState.FAILED];
  const queries: Record<string, () => Promise<unknown>> = {
    "latest runs": () => run.listRuns({}),
    "runs of ten days ago": () => run.listRuns({ until: ago(10) }),
    "a busy app's runs": () => run.listRuns({ app: "bench-0" }),
    "a rare app's runs": () => run.listRuns({ app: RARE.app }),
    "a busy job's runs": () => run.listRuns({ jobId: 1, until: ago(1) }),
    "a rare job's runs": () => run.listRuns({ jobId: RARE.jobId }),
    "failed runs": () => run.listRuns({ states: failed }),
    "a job's failed runs": () => run.listRuns({ jobId: 3, states: failed }),
    "succeeded runs of an app": () => run.listRuns({ app: "bench-0", states: [RunState.SUCCEEDED] }),
    "succeeded runs of a job that always fails": () =>
      run.listRuns({ jobId: FAILING_JOB, states: [RunState.SUCCEEDED] }),
    "waiting runs": () => run.listRuns({ states: [RunState.WAITING] }),
    "running runs": () => run.listRuns({ states: [RunState.RUNNING] }),
    "a job's running runs": () => run.listRuns({ jobId: 1, states: [RunState.RUNNING] }),
    "lost runs, of which there are none": () => run.listRuns({ states: [RunState.LOST] }),
    "open runs": () => run.listRuns({ states: [RunState.RUNNING, RunState.WAITING] }),
    "runs with their total": () => run.listRuns({ app: "bench-0", states: [RunState.SUCCEEDED], withTotal: true }),
    "a minutely job's runs with their total": () =>
      run.listRuns({ jobId: MINUTELY_JOB, until: ago(1), withTotal: true }),
    "recent runs of 50 jobs": () => run.listRecentRuns({ jobIds: Array.from({ length: 50 }, (_, n) => n + 1) }),
    "counts by day": () => run.getRunCounts({ period: Period.DAY }),
    "a day's counts by minute": () => run.getRunCounts({ since: ago(1) }),
    "latest jobs": () => job.listJobs({}),
    "a search that finds no job": () => job.listJobs({ search: "nothing has this" }),
    "the audit": () => audit.listAuditEntries({}),
  };
  const rows: Record<string, string> = {};
  for (const [name, query] of Object.entries(queries)) {
    const times: number[] = [];
    while (times.length < 5) times.push(await milliseconds(query));
    rows[`${name}, ms`] = `p50 ${quantile(times, 0.5)}, max ${quantile(times, 1)}`;
  }
  return rows;
}
