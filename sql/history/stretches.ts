import type { Store } from "../store.js";
import { all, inApps, merged, type RunScope, runKey, select, thenJoin, through } from "./query.js";

/** About how many look-ups in the key one query makes. */
const BUDGET = 3000;
const PROBED_JOB_MINUTES = BUDGET / 60;

/** Some seconds of history, and the cheapest way to the entries of the key that may match in them. */
export interface Stretch {
  /** The stretch goes back to this second. */
  firstSecond: number;
  /** Joins `run` as `r`. */
  from: string;
  where: string;
  /** It takes in every run of its seconds, so `where` alone marks it out. */
  whole?: true;
}

interface JobMinute {
  job_id: number;
  minute: number;
}

/** The latest stretch within `first` to `last` that may hold runs of the scope, which is best with `wanted` of them. */
export async function latestStretch(
  store: Store,
  scope: RunScope,
  [first, last]: [number, number],
  wanted: number,
  onlySuccesses = false,
): Promise<Stretch | undefined> {
  if (!scope.appIds && !scope.jobId) {
    return scan(store, (await secondAtOffset(store, first, last, wanted)) ?? first, last);
  }
  const active = await latestJobMinutes(store, scope, [Math.floor(first / 60), Math.floor(last / 60)], onlySuccesses);
  const latest = active[0];
  if (!latest) return undefined;
  // The minute at which the list was cut off may have more jobs.
  const cut = active[PROBED_JOB_MINUTES]?.minute;
  if (cut !== latest.minute) {
    const whole = active.filter(({ minute }) => minute !== cut);
    return probeMinutes(store, whole, cut === undefined ? first : (cut + 1) * 60);
  }
  return withinCrowdedMinute(store, scope, cut, [Math.max(first, cut * 60), Math.min(last, cut * 60 + 59)]);
}

function scan(store: Store, first: number, last: number): Stretch {
  return { firstSecond: first, from: runKey(store), where: `r.due_second between ${first} and ${last}`, whole: true };
}

async function secondAtOffset(store: Store, first: number, last: number, offset: number): Promise<number | undefined> {
  const { from, where } = scan(store, first, last);
  const text = `select r.due_second from ${from} where ${where} order by r.due_second desc limit 1 offset ${offset}`;
  return (await select<{ due_second: number }>(store, text))[0]?.due_second;
}

async function latestJobMinutes(
  store: Store,
  scope: RunScope,
  [first, last]: [number, number],
  onlySuccesses: boolean,
): Promise<JobMinute[]> {
  const { jobId, appIds = [] } = scope;
  const minutes = `m.minute between ${first} and ${last}`;
  const byApp = through(store, "job_minute", "m", "app_id_minute");
  // The sum keeps the planner off the index by app.
  const sources = jobId
    ? [
        `job_minute m where ${all(`m.job_id = ${jobId}`, inApps(scope.appIds, "m.app_id + 0"), onlySuccesses && "m.may_succeed = 1")}`,
      ]
    : appIds.map((appId) => `${byApp} where m.app_id = ${appId}`);
  const branches = sources.map((source) => `select m.job_id, m.minute from ${source} and ${minutes}`);
  const found: JobMinute[] = [];
  for (const text of merged(branches, "minute desc", PROBED_JOB_MINUTES + 1)) {
    found.push(...(await select<JobMinute>(store, text)));
  }
  return found.sort((a, b) => b.minute - a.minute).slice(0, PROBED_JOB_MINUTES + 1);
}

export function numbers(first: number, last: number): string {
  return Array.from({ length: last - first + 1 }, (_, index) => `select ${first + index} as n`).join(" union all ");
}

function probeMinutes(store: Store, active: JobMinute[], firstSecond: number): Stretch {
  // A job that has moved is listed under two apps.
  const rows = new Set(active.map(({ job_id, minute }) => `select ${job_id} as job_id, ${minute * 60 + 59} as last`));
  const seconds = thenJoin(store, `(${numbers(0, 59)}) s`, "s");
  const probe = thenJoin(store, runKey(store), "r", "r.due_second = m.last - s.n and r.job_id = m.job_id");
  return { firstSecond, from: `(${[...rows].join(" union all ")}) m ${seconds} ${probe}`, where: all() };
}

/** The apps have many jobs in this minute: reads all runs where they are few, and else probes for each job. */
async function withinCrowdedMinute(
  store: Store,
  { appIds }: RunScope,
  minute: number,
  [first, last]: [number, number],
): Promise<Stretch> {
  const byApp = through(store, "job_minute", "m", "app_id_minute");
  const active = all(inApps(appIds, "m.app_id"), `m.minute = ${minute}`);
  const [counted] = await select<{ jobs: number }>(store, `select count(*) as jobs from ${byApp} where ${active}`);
  const jobs = counted?.jobs || 1;
  const probeFrom = Math.max(first, last + 1 - Math.ceil(BUDGET / jobs));
  // A scan that has only half as many rows to pass over as it wants costs less than the probes.
  const beyondScan = await secondAtOffset(store, first, last, Math.max(BUDGET, jobs * 1.5) | 0);
  if (beyondScan === undefined) return scan(store, first, last);
  if (beyondScan < probeFrom) return scan(store, beyondScan + 1, last);
  const probe = thenJoin(store, runKey(store), "r", "r.due_second = s.n and r.job_id = m.job_id");
  const from = `(${numbers(probeFrom, last)}) s ${thenJoin(store, byApp, "m", active)} ${probe}`;
  return { firstSecond: probeFrom, from, where: all() };
}
