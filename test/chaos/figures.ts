import { BlockStrategy } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import type { Evidence } from "./check/evidence.js";
import type { Outcome } from "./round.js";

export function tally(words: string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const word of words.toSorted()) counts[word] = (counts[word] ?? 0) + 1;
  return counts;
}

/** How many runs ended in each way, such as "LOST DELIVERY_UNKNOWN". */
export function endings({ runs }: Evidence): Record<string, number> {
  return tally(
    runs.map(({ state, reason }) =>
      `${state} ${reason}`.replace(/RUN_STATE_| RUN_REASON_UNSPECIFIED|RUN_REASON_/g, ""),
    ),
  );
}

export interface Counts {
  [name: string]: number | Counts;
}

export function addCounts(some: Counts, more: Counts): Counts {
  const sums = Object.entries(more).map(([name, count]) => [
    name,
    typeof count === "number" ? count + Number(some[name] ?? 0) : addCounts((some[name] ?? {}) as Counts, count),
  ]);
  return { ...some, ...Object.fromEntries(sums) };
}

/** What a round did. */
export function countsOf({ evidence, timesDue, hits }: Outcome): Counts {
  const overHttp = new Set(evidence.jobs.filter(({ app }) => app === "legacy").map(({ id }) => id));
  const started = new Set(evidence.starts.map(({ runId }) => runId));
  const lost = evidence.runs.filter(({ state, jobId }) => state === RunState.LOST && !overHttp.has(jobId));
  return {
    faults: hits.length,
    timesDue,
    runs: evidence.runs.length,
    httpRuns: evidence.runs.filter(({ jobId }) => overHttp.has(jobId)).length,
    handlerStarts: evidence.starts.length,
    lostOnStreams: lost.length,
    ofThoseNeverStarted: lost.filter(({ id }) => !started.has(id)).length,
    triggers: evidence.triggers.length,
    entries: tally(evidence.entries.map(({ state }) => state.replace("ENTRY_STATE_", ""))),
    flowsByHand: evidence.flows.length,
    waitsAnswered: evidence.flows
      .flatMap(({ attempts }) => attempts.flatMap(({ answers = [] }) => answers))
      .filter(({ acknowledgedAt }) => acknowledgedAt).length,
    resumes: evidence.flows.flatMap(({ attempts }) => attempts.slice(1)).length,
    runsByOrigin: tally(evidence.runs.map(({ origin }) => origin.replace("ORIGIN_", ""))),
    changes: evidence.jobs.flatMap(({ changes }) => changes).length,
    endings: endings(evidence),
    faultsByName: tally(hits.map(({ name }) => name)),
  };
}

/** From the scheduled time to the handler's start, for the times of quick jobs that nothing blocks, from `since` on. In milliseconds. */
export function lateness(
  { jobs, runs, starts, machineTime }: Evidence,
  since = 0,
): Record<"p50" | "p99" | "max", number> {
  const quick = new Set(
    jobs
      .filter(({ spec }) => spec.handler === "quick" && spec.blockStrategy === BlockStrategy.PARALLEL)
      .map(({ id }) => id),
  );
  const wanted = new Set(
    runs
      .filter((run) => run.origin === Origin.SCHEDULE && quick.has(run.jobId) && run.dueAt >= since)
      .map(({ id }) => id),
  );
  const late = Float64Array.from(
    starts.filter(({ runId }) => wanted.has(runId)),
    ({ at, scheduledAt }) => at - machineTime(scheduledAt),
  ).sort();
  const at = (fraction: number): number => late[Math.floor((late.length - 1) * fraction)] ?? Number.NaN;
  return { p50: at(0.5), p99: at(0.99), max: at(1) };
}
