import { RunState } from "../../../proto/gen/tickwheel/v1/run.js";
import type { DirectedFlow } from "../flows/director.js";
import type { FlowJob } from "../flows/workload.js";
import type { Start } from "../journal.js";
import type { Breach, Report, StoredRun } from "./evidence.js";

/** A run of a task, and what its executor saw. */
export interface Try {
  run: StoredRun;
  start: Start | undefined;
}

/** One flow, through all of its resumes. */
export interface FlowCase {
  job: FlowJob;
  /** Of its coordinating run. */
  attempts: StoredRun[];
  last: StoredRun;
  /** In the order of the flow's attempts. */
  tries: Try[];
  told: DirectedFlow | undefined;
}

export function succeeded({ run }: Try): boolean {
  return run.state === RunState.SUCCEEDED;
}

/** The handler of a LOST run may go on for any time, so it holds nothing back. */
export function endedBefore({ run, start }: Try, next: Start): boolean {
  return !start || run.state === RunState.LOST || (start.endedAt ?? Number.POSITIVE_INFINITY) <= next.at;
}

/** A task fires at most once in each attempt of its flow, and never after it has succeeded. Gives its success. */
export function checkOnce(tries: Try[], report: Report): Try | undefined {
  const distinct = (field: "firingId" | "originId"): number => new Set(tries.map(({ run }) => run[field])).size;
  const [success, another] = tries.filter(succeeded);
  const resumed = success && success.run.originId !== tries.at(-1)?.run.originId;
  if (another || resumed || distinct("firingId") > distinct("originId"))
    report("started twice", "a task was repeated", tries);
  return success;
}

export function checkConcurrency(tries: Try[], limit: number, breach: Breach, report: Report): void {
  const starts = tries.flatMap(({ run, start }) => (start && run.state !== RunState.LOST ? [start] : []));
  for (const start of starts) {
    const together = starts.filter(({ at, endedAt = at }) => at <= start.at && endedAt > start.at);
    if (together.length > limit) return void report(breach, `${together.length} at once, past ${limit}`, together);
  }
}

/** Unless it was cancelled, a flow's state follows from its tasks. */
export function checkEnding({ last, tries }: FlowCase, good: boolean, breach: Breach, report: Report): void {
  if (last.state !== RunState.CANCELLED && last.state !== (good ? RunState.SUCCEEDED : RunState.FAILED))
    report(breach, "its tasks do not bear its state out", { last, runs: tries.map(({ run }) => run) });
}
