import { Route } from "../../proto/gen/tickwheel/v1/job.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import type { LiveJob } from "../jobs/live-job.js";
import type { LiveRun } from "../runs/live-run.js";

/** What a job's route remembers. */
export class RouteState {
  /** Jobs start their rounds at different executors. */
  turn = Math.floor(Math.random() * 2 ** 20);
  /** By executor: how often, or at which turn, it was last chosen. */
  marks?: WeakMap<LiveExecutor, number>;
  /** The executor with the highest hash, and the list that it was found in. */
  hashed?: { among: LiveExecutor[]; best: LiveExecutor | undefined };
}

type Chooser = (executors: LiveExecutor[], job: LiveJob) => LiveExecutor | undefined;

const isAvailable = (executor: LiveExecutor): boolean => executor.available;

/** Each is given the executors that could run the job, in name order, and passes over those that are not available. */
const CHOOSERS: Partial<Record<Route, Chooser>> = {
  [Route.FIRST]: (executors) => executors.find(isAvailable),
  [Route.LAST]: (executors) => executors.findLast(isAvailable),
  [Route.ROUND]: nextInTurn,
  [Route.RANDOM]: (executors) => {
    const any = (among: LiveExecutor[]): LiveExecutor | undefined => among[Math.floor(Math.random() * among.length)];
    const drawn = any(executors);
    return drawn?.available ? drawn : any(executors.filter(isAvailable));
  },
  [Route.CONSISTENT_HASH]: (executors, job) => {
    const highest = (among: LiveExecutor[]): LiveExecutor | undefined =>
      least(among, ({ nameHash }) => -mix(nameHash, job.id));
    if (job.route.hashed?.among !== executors) job.route.hashed = { among: executors, best: highest(executors) };
    const { best } = job.route.hashed;
    return best?.available ? best : highest(executors.filter(isAvailable));
  },
  [Route.LEAST_FREQUENTLY_USED]: (executors, job) => leastMarked(executors, job, (count) => count + 1),
  [Route.LEAST_RECENTLY_USED]: (executors, job) => leastMarked(executors, job, () => ++job.route.turn),
};

/** These give the same answer when asked again, so the tick may ask again and see executors that have come since. */
const REPEATABLE = new Set<Route>([Route.FIRST, Route.LAST, Route.CONSISTENT_HASH]);

export function asksExecutors(route: Route): boolean {
  return route === Route.FAILOVER || route === Route.BUSYOVER;
}

/** The executors that could run it, whether or not they can just now. */
export function candidates({ job, firing }: LiveRun): LiveExecutor[] {
  const capable = job.app.capableOf(job.need);
  const named = firing.executors;
  return named ? capable.filter((executor) => named.some((name) => executor.answersTo(name))) : capable;
}

/** The choice that is written with a new run. Routes that depend on the moment have none. */
export function chooseAhead(run: LiveRun): LiveExecutor | undefined {
  return run.shardTotal === 0 ? undefined : CHOOSERS[run.job.routing]?.(candidates(run), run.job);
}

/** The choice for a run that is due. Undefined means that it must wait. */
export function choose(run: LiveRun): LiveExecutor | undefined {
  const { job, choice } = run;
  const route = job.routing;
  if (choice?.canRun(job.need) && !REPEATABLE.has(route)) {
    if (choice.available) return choice;
    // A broadcast is meant to reach each executor, but any can take a fixed shard.
    if (run.shardTotal > 1 && !job.spec.shards && choice.expected) return undefined;
  }
  return (CHOOSERS[route] ?? nextInTurn)(candidates(run), job);
}

function nextInTurn(executors: LiveExecutor[], { route }: LiveJob): LiveExecutor | undefined {
  for (let tried = 0; tried < executors.length; tried++) {
    const executor = executors[route.turn++ % executors.length];
    if (executor?.available) return executor;
  }
  return undefined;
}

/** A newcomer starts level with the least used, so that it does not get every run until it has caught up. */
function leastMarked(
  executors: LiveExecutor[],
  { route }: LiveJob,
  next: (mark: number) => number,
): LiveExecutor | undefined {
  route.marks ??= new WeakMap();
  const { marks } = route;
  const newcomers = executors.filter((executor) => !marks.has(executor));
  if (newcomers.length) {
    const veteran = least(executors, (executor) => marks.get(executor) ?? Number.POSITIVE_INFINITY);
    for (const newcomer of newcomers) marks.set(newcomer, (veteran ? (marks.get(veteran) as number) : 1) - 1);
  }
  const chosen = least(executors, (executor) =>
    executor.available ? (marks.get(executor) as number) : Number.POSITIVE_INFINITY,
  );
  if (chosen) marks.set(chosen, next(marks.get(chosen) as number));
  return chosen;
}

/** The first with the least finite score. */
function least(executors: LiveExecutor[], score: (executor: LiveExecutor) => number): LiveExecutor | undefined {
  let best: LiveExecutor | undefined;
  let bestScore = Number.POSITIVE_INFINITY;
  for (const executor of executors) {
    const value = score(executor);
    if (value < bestScore) [best, bestScore] = [executor, value];
  }
  return best;
}

/** Rendezvous hashing needs only a well-mixed number for each pair of executor and job. */
function mix(nameHash: number, jobId: number): number {
  let hash = nameHash ^ Math.imul(jobId, 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}
