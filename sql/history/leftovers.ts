import { deleteByKey } from "../batch.js";
import type { Store } from "../store.js";
import type { JobMinuteRow } from "../tables/runs.js";
import { CANARY_COUNTS_KEPT_MS } from "./canary-counts.js";
import { MINUTE_COUNTS_KEPT_MS } from "./counts.js";
import { all, minuteOf, type RunScope, runKey, secondOf, select, through } from "./query.js";

const BATCH = 1000;
const APPS_AT_ONCE = 200;
const MINUTE = 60_000;
const REQUESTS_KEPT_MS = 24 * 60 * MINUTE;
/** An owner remembers which recent minutes it has written, and may still add runs to them. */
const JOB_MINUTES_KEPT_MS = 10 * MINUTE;

type MinuteKey = Pick<JobMinuteRow, "app_id" | "minute" | "job_id">;

export function jobMinuteKey(jobId: number, minute: number): string {
  return `${jobId} ${minute}`;
}

/** Deletes what has no use once the runs due before `sweptBefore` are gone, and yields after each batch. */
export async function* deleteLeftovers(store: Store, sweptBefore: number, now: number): AsyncGenerator<void> {
  const staying = await select<{ job_id: number; due_at: number; executor_id: number }>(
    store,
    `select job_id, due_at, executor_id from ${runKey(store)} where due_second < ${secondOf(sweptBefore)}`,
  );
  const keptMinutes = new Set(staying.map((run) => jobMinuteKey(run.job_id, minuteOf(run.due_at))));
  yield* deleteJobMinutes(store, {}, sweptBefore, now, keptMinutes);
  // Runs are routed a few seconds ahead, so one may name an executor that ended before it was due.
  yield* deleteExecutors(store, sweptBefore - MINUTE, new Set(staying.map((run) => run.executor_id)));
  for (const period of [MINUTE, -MINUTE])
    yield* deleteOlder(store, "run_count", "start_at", now - MINUTE_COUNTS_KEPT_MS, `period = ${period}`);
  yield* deleteOlder(store, "canary_count", "start_at", now - CANARY_COUNTS_KEPT_MS);
  yield* deleteOlder(store, "made_up", "scheduled_at", sweptBefore, `rerun_at < ${sweptBefore}`);
  const oldestRun = staying.reduce((oldest, run) => Math.min(oldest, run.due_at), sweptBefore);
  yield* deleteOlder(store, "job_version", "surplus_at", oldestRun - MINUTE);
  yield* deleteOlder(store, "request", "at", now - REQUESTS_KEPT_MS);
}

/** Deletes the minutes that ended by `before`, but for those in `kept`. */
export async function* deleteJobMinutes(
  store: Store,
  { appIds, jobId }: Pick<RunScope, "appIds" | "jobId">,
  before: number,
  now: number,
  kept: Set<string>,
): AsyncGenerator<void> {
  const end = minuteOf(Math.min(before, now - JOB_MINUTES_KEPT_MS));
  for await (const apps of appIds?.map((id) => [id]) ?? appsWithMinutes(store, jobId ? 1 : APPS_AT_ONCE)) {
    for await (const rows of minutesBefore(store, end, apps, jobId)) {
      const unused = rows.filter((row) => !kept.has(jobMinuteKey(row.job_id, row.minute)));
      const keys = unused.map((row) => [row.job_id, row.minute, row.app_id]);
      await deleteByKey(store, "job_minute", ["job_id", "minute", "app_id"], keys);
      yield;
    }
  }
}

/** In pages. Small apps share one, and an app that a page has cut is finished alone. A job comes with one app. */
async function* minutesBefore(store: Store, end: number, apps: number[], jobId?: number): AsyncGenerator<MinuteKey[]> {
  const table = jobId ? "job_minute m" : through(store, "job_minute", "m", "app_id_minute");
  const order = jobId ? "minute" : "app_id, minute, job_id";
  for (let [rest, after]: [number[], MinuteKey?] = [apps]; after || rest.length; ) {
    const where = all(
      `${jobId ? `job_id = ${jobId} and app_id + 0` : "app_id"} in (${after?.app_id ?? rest})`,
      `minute between ${after?.minute ?? -1} and ${end - 1}`,
      after && `(minute > ${after.minute} or job_id > ${after.job_id})`,
    );
    const text = `select app_id, minute, job_id from ${table} where ${where} order by ${order} limit ${BATCH}`;
    const rows = await select<MinuteKey>(store, text);
    yield rows;
    const last = rows[BATCH - 1];
    if (!after) rest = last ? rest.filter((id) => id > last.app_id) : [];
    after = last;
  }
}

/** Stretches of that many ids, which together hold every app that has minutes. Deleted apps too. */
async function* appsWithMinutes(store: Store, length: number): AsyncGenerator<number[]> {
  const table = through(store, "job_minute", "m", "app_id_minute");
  for (let from = 0; ; ) {
    const text = `select app_id from ${table} where app_id >= ${from} order by app_id limit 1`;
    const [next] = await select<{ app_id: number }>(store, text);
    if (!next) return;
    yield Array.from({ length }, (_, index) => next.app_id + index);
    from = next.app_id + length;
  }
}

async function* deleteExecutors(store: Store, endedBefore: number, named: Set<number>): AsyncGenerator<void> {
  for (;;) {
    const ended = await store.db
      .selectFrom("executor")
      .select("id")
      .where((eb) => eb.between("ended_at", 1, endedBefore))
      .limit(BATCH + named.size)
      .execute();
    const ids = ended.map((row) => row.id).filter((id) => !named.has(id));
    if (!ids.length) return;
    await store.db.deleteFrom("executor").where("id", "in", ids.slice(0, BATCH)).where("ended_at", ">", 0).execute();
    yield;
  }
}

async function* deleteOlder(
  store: Store,
  table: string,
  time: string,
  before: number,
  only?: string,
): AsyncGenerator<void> {
  const old = all(only, `${time} < ${before}`);
  for (;;) {
    const oldest = `select ${time} as at from ${table} where ${old} order by ${time} limit ${BATCH}`;
    const [found] = await select<{ last: number | null }>(store, `select max(at) as last from (${oldest}) oldest`);
    if (!found || found.last === null) return;
    await select(store, `delete from ${table} where ${old} and ${time} <= ${found.last}`);
    yield;
  }
}
