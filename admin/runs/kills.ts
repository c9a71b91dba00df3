import { RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { LEASE_MS } from "../cluster/partition.js";
import type { Term } from "../cluster/term.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import type { LiveJob } from "../jobs/live-job.js";
import { type LiveRun, Phase } from "./live-run.js";

/** Ends runs before their time: by hand, under COVER_EARLY, or with their job. */
export class Kills {
  constructor(private readonly term: Term) {}

  /** The wish is stored first, so that it outlives this admin and a killed run is never retried. */
  kill(run: LiveRun, reason: RunReason): void {
    if (run.unsent) {
      this.cancel(run, reason);
      return;
    }
    if (run.phase === Phase.coordinating) {
      this.doom(run, reason);
      this.term.flows.advanceSoon(this.term.flows.get(run.id));
    }
    if (!run.handedOver) return;
    this.doom(run, reason);
    const executor = run.executor as LiveExecutor;
    if (executor.isHttp) {
      this.term.httpRuns.kill(executor, run.job, reason);
      return;
    }
    // An executor that is away is told when it returns.
    this.term.ledger.afterCommit(() => void executor.link?.kill(run.job.id, [run.id]));
  }

  /** Notes that a run on an executor is being killed, so that its failure is a cancellation. */
  doom(run: LiveRun, reason: RunReason): void {
    if (run.killedFor) return;
    run.killedFor = run.reason = reason;
    run.state = RunState.RUNNING;
    this.term.ledger.changes.runs.update(run);
  }

  cancel(run: LiveRun, reason: RunReason): void {
    const { job, firing } = run;
    if (firing.scheduled && run.dueAt > Math.max(job.record.firedThrough, this.term.clock.now())) {
      // Its time now has a row, which a rewind must not make again.
      job.record.firedThrough = run.dueAt;
      if (!job.deleted) this.term.ledger.changes.editedJobs.add(job.record);
    }
    this.term.outcomes.end(run, RunState.CANCELLED, reason);
  }

  /** For a stop: the scheduled firings and the retries that no executor has. For a delete: all that none has. */
  cancelPending(job: LiveJob): void {
    const { clock, ledger } = this.term;
    const reason = job.deleted ? RunReason.JOB_DELETED : RunReason.JOB_STOPPED;
    for (const run of job.runs) {
      if (!job.deleted && !run.firing.scheduled && run.attempt === 1) continue;
      // No earlier owner sent a run whose time has not come. One that is far ahead dates from before the clock was set back.
      const early = run.dueAt > clock.latest() && run.dueAt <= clock.now() + LEASE_MS;
      if (run.unsent || (run.phase === Phase.unsure && early)) this.cancel(run, reason);
      else if (run.handedOver && !run.killedFor) {
        // Stored, since it may be the next owner who learns that the run never arrived, and the job be started again by then.
        run.reason = reason;
        ledger.changes.runs.update(run);
      }
    }
  }
}
