import { JobState } from "../../proto/gen/tickwheel/v1/job.js";
import { FlowKind, Origin, RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { cutText } from "../../proto/text.js";
import type { AlarmKind } from "../../sql/tables/alarms.js";
import { pause } from "../base/clock.js";
import type { Term } from "../cluster/term.js";
import { type LiveRun, Phase } from "./live-run.js";

const ALARMS: Partial<Record<RunState, AlarmKind>> = {
  [RunState.FAILED]: "failed",
  [RunState.TIMED_OUT]: "timedOut",
  [RunState.LOST]: "lost",
};

/** The one way from open to final. What follows from it (a retry, children, an alarm) joins the same commit. */
export class Outcomes {
  readonly #watchers = new Map<LiveRun, Set<AbortController>>();

  constructor(private readonly term: Term) {}

  end(run: LiveRun, state: RunState, reason: RunReason = RunReason.UNSPECIFIED, handlerStillRunning = false): void {
    const { clock, ledger } = this.term;
    const { runs } = ledger.changes;
    // A run that succeeded before the kill reached it has done its work.
    const killed = run.killedFor !== undefined && state !== RunState.SUCCEEDED;
    run.state = killed ? RunState.CANCELLED : state;
    run.reason = killed ? (run.killedFor as RunReason) : reason;
    run.endedAt ||= clock.now();
    const unsent = run.unsent;
    if (unsent || state === RunState.LOST) this.term.handover.endedWithoutResult(run);
    if (handlerStillRunning) {
      run.phase = Phase.overdue;
      runs.list(run);
    } else {
      this.forget(run);
    }
    if (unsent) [run.executor, run.startedAt] = [undefined, 0];
    runs.update(run);
    runs.counts.addEnded(run);
    if (run.firing.trace) this.term.setting.tracing?.ended(run, this.term);
    run.job.doingWell = run.state === RunState.SUCCEEDED;
    if (run.state !== RunState.SUCCEEDED) this.#afterFailure(run);
    if (run.firing.closeRun()) this.#afterFiring(run);
    if (this.#watchers.size) this.#notify(run);
  }

  /** Deletes a run whose time has not come. */
  withdraw(run: LiveRun): void {
    this.forget(run);
    run.firing.closeRun();
    this.term.ledger.changes.runs.remove(run);
    this.#notify(run);
  }

  /** Drops the run from memory, which frees its place on its executor and lets the job's next run start. */
  forget(run: LiveRun): void {
    const { dispatcher, lanes, ledger, runs } = this.term;
    dispatcher.unqueue(run);
    lanes.leave(run);
    run.phase = Phase.ended;
    run.job.runs.delete(run);
    runs.delete(run);
    if (run.listed) ledger.changes.runs.unlist(run);
  }

  /** Resolves once the run's end is on disk, or after `ms`. */
  async waitFor(runId: number, ms: number): Promise<void> {
    const { clock, ledger, runs } = this.term;
    const run = runs.get(runId);
    if (!run || run.phase === Phase.overdue) return ledger.committed();
    const ended = new AbortController();
    const watchers = this.#watchers.get(run) ?? new Set();
    this.#watchers.set(run, watchers.add(ended));
    await pause(clock, ms, ended.signal);
    if (watchers.delete(ended) && watchers.size === 0) this.#watchers.delete(run);
  }

  raiseAlarm(run: LiveRun, kind: AlarmKind, message: string): void {
    const { job } = run;
    if (job.deleted) return;
    const { changes } = this.term.ledger;
    changes.runs.alarm(run, kind, cutText(message, 1024), this.term.clock.now());
    const failing = kind !== "recovered";
    if (job.record.failing !== failing) changes.advancedJobs.add(job.record);
    job.record.failing = failing;
  }

  #afterFailure(run: LiveRun): void {
    const alarm = run.reason === RunReason.NO_EXECUTOR ? "noExecutor" : ALARMS[run.state];
    if (alarm && mayRetry(run)) return void this.term.firings.retry(run);
    run.firing.failed = true;
    if (alarm && run.firing.speaksForJob) this.raiseAlarm(run, alarm, run.message);
  }

  #afterFiring(last: LiveRun): void {
    const { firing, job } = last;
    // One shard that is run again says nothing about the others.
    const whole = firing.origin !== Origin.RERUN || last.shardTotal <= 1;
    if (!firing.failed && whole && !job.deleted && firing.speaksForJob) {
      if (firing.makesUp)
        this.term.ledger.changes.flows.madeUp.push({ job_id: job.id, scheduled_at: firing.scheduledAt });
      if (job.record.failing) this.raiseAlarm(last, "recovered", "");
      for (const childId of job.spec.childJobIds) this.term.inbox.post(childId, Origin.PARENT, firing.id);
    }
    if (firing.task) this.term.tasks.ended(last, firing.task);
    if (firing.scheduled) this.term.planner.afterScheduledFiring(job);
  }

  #notify(run: LiveRun): void {
    for (const watcher of this.#watchers.get(run) ?? []) this.term.ledger.afterCommit(() => watcher.abort());
  }
}

function mayRetry({ job, firing, attempt, state }: LiveRun): boolean {
  const policy = job.spec.retry;
  if (!policy || attempt > policy.count || job.deleted) return false;
  // The policy is for these flows' own runs.
  if (firing.coordinates === FlowKind.MAP_REDUCE || firing.coordinates === FlowKind.BACKFILL) return false;
  if (firing.scheduled && job.record.state === JobState.STOPPED) return false;
  return state !== RunState.LOST || !policy.skipLost;
}
