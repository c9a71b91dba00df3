import { BlockStrategy, type JobSpec, Route } from "../../proto/gen/tickwheel/v1/job.js";
import { SECOND } from "../../proto/time.js";
import { STREAM_APPS } from "./site/site.js";

export type Spec = NonNullable<Parameters<typeof JobSpec.create>[0]>;

/** A call that changed a job. It took effect between the two times, which are on the database's clock. */
export interface Change {
  kind: "start" | "stop" | "end" | "edit";
  sentAt: number;
  answeredAt: number;
  /** The same moment in machine time. */
  answeredAtMachine: number;
  /** The parameter that an edit set. */
  version?: number;
}

/** A job as the operator knows it. One that has a `phase` fires that many milliseconds after each second. */
export interface PlannedJob {
  id: number;
  app: string;
  spec: Spec;
  phase?: number;
  /** Only started for an overload. */
  surge?: boolean;
  child?: PlannedJob;
  /** It follows CALENDAR. A `make-up` job's cron leaves today's day of the week out, so it needs the added date. */
  calendar?: "plain" | "make-up";
  changes: Change[];
}

export const CALENDAR = "holidays";
const OTHER_DAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"].toSpliced(new Date().getUTCDay(), 1).join();

const ROUTES = Object.values(Route).filter(
  (route) =>
    ![Route.UNSPECIFIED, Route.UNRECOGNIZED, Route.SHARDING_BROADCAST, Route.BUSYOVER].includes(route as never),
) as Route[];
const PARALLEL = { blockStrategy: BlockStrategy.PARALLEL };
const RETRY = { count: 2, delay: { nanos: 200e6 } };

/** What each stream app has besides its quick jobs. */
const MIXTURE: Spec[] = [
  { handler: "brief", blockStrategy: BlockStrategy.SERIAL_EXECUTION },
  { handler: "slow", blockStrategy: BlockStrategy.SERIAL_EXECUTION, maxBacklog: 3 },
  { handler: "slow", blockStrategy: BlockStrategy.DISCARD_LATER },
  { handler: "long", blockStrategy: BlockStrategy.DISCARD_LATER },
  { handler: "slow", blockStrategy: BlockStrategy.COVER_EARLY },
  { handler: "slow", ...PARALLEL },
  { handler: "brief", route: Route.BUSYOVER, ...PARALLEL },
  { handler: "flaky", retry: RETRY, ...PARALLEL },
  { handler: "quick", route: Route.SHARDING_BROADCAST },
  { handler: "quick", shards: 5 },
  { handler: "slow", shards: 4, retry: RETRY, ...PARALLEL },
  { handler: "quick", labels: ["zone=0"], ...PARALLEL },
  { handler: "flaky", labels: ["zone=0", "pool=all"], shards: 3, retry: RETRY, ...PARALLEL },
  { handler: "brief", labels: ["zone=1"], route: Route.FAILOVER, ...PARALLEL },
];
const PARENTS: Spec[] = [
  { handler: "quick", ...PARALLEL },
  { handler: "flaky", retry: { ...RETRY, count: 1 }, ...PARALLEL },
  { handler: "flaky", retry: RETRY, route: Route.SHARDING_BROADCAST, ...PARALLEL },
  { handler: "flaky", retry: RETRY, shards: 2, ...PARALLEL },
];

export interface WorkloadOptions {
  /** Quick jobs, each of which fires every second. */
  rate: number;
  /** Adds retries, shards, labels, calendars, children, each block strategy, and flows. */
  mixed: boolean;
  http: boolean;
  /** Jobs for ten times what the executors of `narrow` can take. */
  surgeJobs: number;
  /** For the quick jobs. */
  maxLateness?: Spec["maxLateness"];
}

export function planJobs({ rate, mixed, http, surgeJobs, maxLateness }: WorkloadOptions): PlannedJob[] {
  const jobs: PlannedJob[] = [];
  const add = (app: string, spec: Spec, more: Partial<PlannedJob> = {}): PlannedJob => {
    const phase = jobs.length % 2 ? 0 : (jobs.length % 5) * 200;
    jobs.push({ id: 0, app, spec: { key: `job-${jobs.length}`, param: "v0", ...spec }, phase, changes: [], ...more });
    return jobs.at(-1) as PlannedJob;
  };
  const appAt = (index: number): string => STREAM_APPS[index % STREAM_APPS.length] as string;
  for (let index = 0; index < rate; index++) {
    const blockStrategy = index % 4 ? BlockStrategy.PARALLEL : BlockStrategy.SERIAL_EXECUTION;
    const app = http && index % 25 === 1 ? "legacy" : appAt(index);
    add(app, { handler: "quick", route: ROUTES[index % ROUTES.length], blockStrategy, maxLateness });
  }
  for (const [place, app] of mixed ? STREAM_APPS.entries() : []) {
    for (const spec of MIXTURE) add(app, spec);
    add(app, { handler: "quick", ...PARALLEL }, { calendar: "plain", phase: 600 });
    add(app, { handler: "quick", ...PARALLEL }, { calendar: "make-up", phase: 0 });
    for (const [index, spec] of PARENTS.entries())
      add(app, spec, { child: add(appAt(place + index), { handler: "quick", ...PARALLEL }, { phase: undefined }) });
  }
  const narrow = { handler: "brief", maxLateness: { seconds: 10 }, ...PARALLEL };
  for (let index = 0; index < surgeJobs; index++) add("narrow", narrow, { surge: index > 0 });
  return jobs;
}

export function scheduleOf({ phase, calendar }: PlannedJob, endAt?: number): Spec["schedule"] {
  if (phase === undefined) return undefined;
  const end = endAt === undefined ? undefined : new Date(endAt).toISOString();
  const rest = { timeZone: "UTC", endAt: end, calendar: calendar && CALENDAR };
  if (phase === 0) return { cron: calendar === "make-up" ? `* * * ? * ${OTHER_DAYS}` : "* * * * * ?", ...rest };
  return { fixedRate: { seconds: 1 }, startAt: new Date(Date.UTC(2020, 0) + phase).toISOString(), ...rest };
}

/** The job's first time after `after`, worked out without the product. */
export function timeAfter({ phase = 0 }: PlannedJob, after: number): number {
  return (Math.floor((after - phase) / SECOND) + 1) * SECOND + phase;
}
