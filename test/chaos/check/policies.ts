import { groupBy } from "../../../admin/base/group-by.js";
import { BlockStrategy } from "../../../proto/gen/tickwheel/v1/job.js";
import { Origin, RunState } from "../../../proto/gen/tickwheel/v1/run.js";
import type { Start } from "../journal.js";
import { labelsOf } from "../programs/labels.js";
import type { PlannedJob } from "../workload.js";
import type { Report, StoredRun } from "./evidence.js";

const RETRIED: RunState[] = [RunState.FAILED, RunState.LOST, RunState.TIMED_OUT];

/** No two firings overlap, scheduled ones start in order, and a stop leaves at most one to start. A LOST run is exempt. */
export function checkBlocking(job: PlannedJob, starts: Start[], stored: Map<number, StoredRun>, report: Report): void {
  if (job.spec.blockStrategy === BlockStrategy.PARALLEL) return;
  const kept = starts.flatMap((start) => {
    const run = stored.get(start.runId);
    return run && run.state !== RunState.LOST ? [{ start, run }] : [];
  });
  kept.sort((a, b) => a.start.at - b.start.at || a.run.dueAt - b.run.dueAt);
  let longest = kept[0];
  for (const next of kept) {
    if (!longest || next.run.firingId !== longest.run.firingId) {
      if (next.start.at < (longest?.start.endedAt ?? 0))
        report("block strategy", "two firings overlap", { longest, next });
    }
    if ((next.start.endedAt ?? 0) > (longest?.start.endedAt ?? 0)) longest = next;
  }
  const scheduled = kept.filter(({ run }) => run.origin === Origin.SCHEDULE);
  for (const [index, next] of scheduled.entries()) {
    const before = scheduled[index - 1];
    if (before && before.run.dueAt > next.run.dueAt) report("block strategy", "out of order", { before, next });
  }
  for (const stop of job.changes.filter(({ kind }) => kind === "stop")) {
    const after = scheduled.filter(({ start, run }) => start.at > stop.answeredAtMachine && run.dueAt < stop.sentAt);
    if (new Set(after.map(({ run }) => run.firingId)).size > 1)
      report("ran after its stop", "its backlog went on", { stop, after });
  }
}

/** A run starts only on an executor that has its job's labels, and as one of its job's fixed shards. */
export function checkPlacement({ spec: { labels = [], shards } }: PlannedJob, starts: Start[], report: Report): void {
  for (const start of starts) {
    if (!labels.every((label) => labelsOf(start.life).includes(label))) report("labels", `it needs ${labels}`, start);
    if (shards && (start.facts?.shards !== shards || start.shard >= shards))
      report("shards", `not of ${shards}`, start);
  }
}

/** Each shard is there, and is tried as often as the policy says. Gives the firings that succeeded. */
export function checkFirings(job: PlannedJob, runs: StoredRun[], report: Report): Set<number> {
  const succeeded = new Set<number>();
  for (const [firingId, ofFiring] of groupBy(runs, (run) => run.firingId)) {
    const shards = [...groupBy(ofFiring, (run) => run.shard).values()];
    const total = Math.max(1, ...ofFiring.map((run) => run.shardTotal));
    if (shards.length !== total) report("shards", `${shards.length} of ${total}`, ofFiring);
    for (const attempts of shards) {
      attempts.sort((a, b) => a.attempt - b.attempt);
      for (const [index, run] of attempts.entries()) {
        const owed = RETRIED.includes(run.state) && run.attempt <= (job.spec.retry?.count ?? 0);
        if (owed !== (attempts[index + 1]?.attempt === run.attempt + 1))
          report("retries", owed ? "one is missing" : "one too many", attempts);
      }
    }
    if (shards.every((attempts) => attempts.at(-1)?.state === RunState.SUCCEEDED)) succeeded.add(firingId);
  }
  return succeeded;
}

export function checkChildren(succeeded: Set<number>, childRuns: StoredRun[], report: Report): void {
  const fired = groupBy(childRuns, (run) => run.originId);
  for (const firingId of new Set([...succeeded, ...fired.keys()])) {
    const runs = fired.get(firingId) ?? [];
    if (runs.length !== Number(succeeded.has(firingId)))
      report("children", `firing ${firingId} has ${runs.length}`, runs);
  }
}
