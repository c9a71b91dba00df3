import { BlockScope, BlockStrategy } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin, RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import type { Term } from "../cluster/term.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import type { LiveJob } from "../jobs/live-job.js";
import { MAX_OPEN_RUNS } from "../runs/firings.js";
import { type LiveRun, Phase } from "../runs/live-run.js";
import { RunSet } from "../runs/run-set.js";

/** Past this no backlog grows, so that stuck jobs leave room for the others. */
const CROWDED_RUNS = MAX_OPEN_RUNS * 0.75;

/** Where a job's block strategy holds: across the cluster, or on one executor. */
export class Lane {
  /** The runs that have their turn. */
  readonly holders = new RunSet("placeInLane");
  /** By due time. A run that has left stays here until the next review. */
  queue: LiveRun[] = [];
  hasLeavers = false;

  constructor(
    readonly job: LiveJob,
    readonly executor: LiveExecutor | undefined,
  ) {}
}

/** Applies the block strategies. */
export class Lanes {
  readonly #toReview = new Set<Lane>();
  #newlyBlocked: LiveRun[] = [];

  constructor(private readonly term: Term) {}

  /** True if the run may go on now. Otherwise it waits, or ends, as the strategy says. */
  enter(run: LiveRun, executor: LiveExecutor | undefined): boolean {
    const { job } = run;
    if (run.firing.overlaps) return true;
    const lane = job.laneOn(executor);
    // An HTTP executor applies the strategy itself, so there the admin only caps the open runs.
    const free = executor?.isHttp
      ? lane.holders.size <= job.spec.maxBacklog
      : mayGo(lane, run) && (lane.queue.length === 0 || lane.holders.size > 0);
    if (free) {
      run.lane = lane;
      lane.holders.add(run);
      return true;
    }
    const full = executor?.isHttp || job.backlog >= job.spec.maxBacklog || this.term.runs.size >= CROWDED_RUNS;
    const queues = executor?.isHttp || job.spec.blockStrategy === BlockStrategy.SERIAL_EXECUTION;
    if (full && queues && run.attempt === 1 && !run.wasBlocked)
      this.term.outcomes.end(run, RunState.SKIPPED, RunReason.BACKLOG_FULL);
    else this.#queue(lane, run);
    return false;
  }

  /** For a run that is on an executor already, whatever the strategy would say. */
  hold(run: LiveRun): void {
    if (run.firing.overlaps) return;
    run.lane = run.job.laneOn(run.job.spec.blockScope === BlockScope.EXECUTOR ? run.executor : undefined);
    run.lane.holders.add(run);
  }

  leave(run: LiveRun): void {
    const { lane } = run;
    if (!lane) return;
    run.lane = undefined;
    if (!lane.holders.delete(run)) {
      lane.job.backlog--;
      lane.hasLeavers = true;
    }
    if (lane.queue.length) this.reviewSoon(lane);
    else if (lane.executor && lane.holders.size === 0) lane.job.dropLane(lane);
  }

  /** After an edit of the job, which may have changed its strategy or its scope. */
  regroup(job: LiveJob): void {
    const due = [...job.runs].filter((run) => run.phase !== Phase.ahead);
    const unsent = due.filter((run) => run.unsent);
    for (const run of due) this.leave(run);
    for (const run of due) if (!run.unsent) this.hold(run);
    for (const run of unsent.sort(byDueTime)) this.term.dispatcher.placeAgain(run);
  }

  /** Not at once, so that no chain of runs that end one another grows the stack. */
  reviewSoon(lane: Lane | undefined): void {
    if (!lane) return;
    if (this.#toReview.size === 0) queueMicrotask(() => this.#reviewAll());
    this.#toReview.add(lane);
  }

  #queue(lane: Lane, run: LiveRun): void {
    if (lane.hasLeavers) this.#dropLeavers(lane);
    run.lane = lane;
    run.phase = Phase.blocked;
    run.job.backlog++;
    lane.queue.splice(lane.queue.findLastIndex((other) => byDueTime(other, run) <= 0) + 1, 0, run);
    this.#newlyBlocked.push(run);
    this.reviewSoon(lane);
  }

  #reviewAll(): void {
    const { dispatcher, ledger } = this.term;
    for (const lane of this.#toReview) {
      this.#toReview.delete(lane);
      if (lane.job.app.partition.stage === "ready") this.#review(lane);
    }
    for (const run of this.#newlyBlocked.splice(0)) {
      if (run.phase !== Phase.blocked || run.job.app.partition.stage !== "ready") continue;
      run.wasBlocked = true;
      // When results are merely slow to be stored, two more writes for each run would make that worse.
      if (!ledger.strained) dispatcher.showWaiting(run, RunReason.EARLIER_RUN);
    }
  }

  #review(lane: Lane): void {
    const { dispatcher, kills, outcomes } = this.term;
    const { job, holders } = lane;
    if (lane.hasLeavers) this.#dropLeavers(lane);
    for (let run = lane.queue[0]; run && mayGo(lane, run); run = lane.queue[0]) {
      lane.queue.shift();
      job.backlog--;
      holders.add(run);
      dispatcher.place(run);
    }
    const newest = lane.queue.findLast(competes);
    if (!newest || job.spec.blockStrategy === BlockStrategy.SERIAL_EXECUTION) return;
    // Nothing is thrown away for the sake of a run that may never have started.
    if (holders.some((holder) => holder.phase === Phase.unsure)) return;

    if (job.spec.blockStrategy === BlockStrategy.DISCARD_LATER) {
      for (const run of [...lane.queue])
        if (run.attempt === 1 && competes(run)) outcomes.end(run, RunState.SKIPPED, RunReason.EARLIER_RUN);
    } else if (job.spec.blockStrategy === BlockStrategy.COVER_EARLY) {
      const rivals = [...lane.queue, ...holders].filter(
        (run) => run.phase !== Phase.overdue && !run.killedFor && competes(run),
      );
      const winner = rivals.reduce((latest, run) => (byDueTime(run, latest) > 0 ? run : latest), newest);
      for (const run of rivals) if (run.firing !== winner.firing) kills.kill(run, RunReason.COVERED);
    }
  }

  #dropLeavers(lane: Lane): void {
    lane.queue = lane.queue.filter((run) => run.lane === lane && run.phase === Phase.blocked);
    lane.hasLeavers = false;
  }
}

/** A backfill's run only waits for its turn: it is not discarded or covered, and covers no other. */
function competes({ firing }: LiveRun): boolean {
  return firing.origin !== Origin.BACKFILL_TIME;
}

/** Shards of one firing run together, but a retry waits for a handler that outlived its timeout. */
function mayGo({ job, holders, executor }: Lane, run: LiveRun): boolean {
  if (holders.size === 0 || job.spec.blockStrategy === BlockStrategy.PARALLEL) return true;
  if (executor?.isHttp) return holders.size <= job.spec.maxBacklog;
  if (holders.one?.firing !== run.firing) return false;
  return run.attempt === 1 || !holders.some((holder) => holder.shard === run.shard);
}

export function byDueTime(a: LiveRun, b: LiveRun): number {
  return a.dueAt - b.dueAt || a.firing.id - b.firing.id;
}
