import { BlockStrategy } from "../../../proto/gen/tickwheel/v1/job.js";
import { Origin, RunReason, RunState } from "../../../proto/gen/tickwheel/v1/run.js";
import type { Start } from "../journal.js";
import type { PlannedJob } from "../workload.js";
import type { Evidence, Report, StoredRun } from "./evidence.js";

export const OPEN: RunState[] = [RunState.SCHEDULED, RunState.WAITING, RunState.RUNNING];
const NEVER_STARTED: RunReason[] = [
  RunReason.EARLIER_RUN,
  RunReason.NO_EXECUTOR,
  RunReason.BACKLOG_FULL,
  RunReason.JOB_STOPPED,
  RunReason.TOO_LATE,
];
/** For rounding, and for reading two clocks one after the other. */
const EARLY_MS = 5;

/** The flow's checker judges the time that it stands for, and whether it may have been killed. */
export function isTask({ origin }: StoredRun): boolean {
  return origin === Origin.STEP || origin === Origin.MAP_REDUCE || origin === Origin.BACKFILL_TIME;
}

/** Promise 2, by the executors' word alone: no run id, and no piece of work under another id, starts again. */
export function checkStartedOnce(job: PlannedJob, starts: Start[], report: Report): void {
  const seen = new Map<number | string, Start>();
  for (const start of starts) {
    const work = `${start.param.startsWith("m") ? start.param : start.scheduledAt} ${start.shard} ${start.attempt}`;
    // Two parents may end in the same millisecond.
    const earlier = seen.get(start.runId) ?? (job.phase === undefined ? undefined : seen.get(work));
    if (earlier) report("started twice", `run ${start.runId}`, { earlier, start });
    seen.set(start.runId, start).set(work, start);
  }
}

/** Promises 2 to 4: the record of a run says what its executor saw. */
export function checkRun(
  job: PlannedJob,
  run: StoredRun,
  start: Start | undefined,
  evidence: Evidence,
  report: Report,
): void {
  const about = { run, start };
  if (OPEN.includes(run.state)) return void report("left open", `run ${run.id}`, about);
  if (start && evidence.databaseTime(start.at) < run.dueAt - EARLY_MS) report("started early", `run ${run.id}`, about);
  if (start && !isSameRun(run, start)) report("wrong record", "the executor was told something else", about);
  if (!isJustified(job, run, start))
    report(start ? "wrong record" : "unaccounted for", "nothing bears its state out", about);
  if (run.state !== RunState.LOST) return;
  if (start?.acknowledged && !run.hasLateResult) report("acknowledged but absent", "a result", about);
  const gone = start
    ? evidence.gone.has(start.life)
    : [...evidence.gone].some((life) => life.startsWith(`${run.executor}.`));
  const neverDelivered = !start && run.reason === RunReason.DELIVERY_UNKNOWN;
  if (!gone && !neverDelivered) report("lost without cause", "its executor was there all along", about);
}

function isSameRun(run: StoredRun, start: Start): boolean {
  const overHttp = start.attempt === 0;
  const sameTry = overHttp || (start.attempt === run.attempt && start.life.startsWith(`${run.executor}.`));
  return sameTry && start.shard === run.shard && (isTask(run) || start.scheduledAt === run.dueAt);
}

function isJustified({ spec, changes }: PlannedJob, run: StoredRun, start: Start | undefined): boolean {
  if (start && NEVER_STARTED.includes(run.reason)) return false;
  switch (run.state) {
    case RunState.SUCCEEDED:
      return start?.ending === "succeeded";
    case RunState.FAILED:
      return run.reason === RunReason.NO_EXECUTOR || start?.ending === "failed" || start?.ending === "aborted";
    case RunState.SKIPPED:
      return (
        spec.blockStrategy === BlockStrategy.DISCARD_LATER ||
        (run.reason === RunReason.BACKLOG_FULL && Boolean(spec.maxBacklog))
      );
    case RunState.CANCELLED:
      if (run.reason === RunReason.KILLED) return isTask(run);
      if (run.reason === RunReason.COVERED) return spec.blockStrategy === BlockStrategy.COVER_EARLY;
      return (
        (run.origin === Origin.SCHEDULE || (isTask(run) && run.attempt > 1)) &&
        changes.some(({ kind, answeredAt }) => kind === "stop" && answeredAt + 6000 >= run.dueAt)
      );
    default:
      return run.state === RunState.LOST || run.state === RunState.MISSED;
  }
}
