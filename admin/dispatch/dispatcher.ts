import { BlockScope, Route } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin, RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import type { Term } from "../cluster/term.js";
import type { LiveApp } from "../executors/live-app.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import { MAX_OPEN_RUNS } from "../runs/firings.js";
import { type LiveRun, Phase } from "../runs/live-run.js";
import { storable } from "../runs/results.js";
import { probe } from "./probes.js";
import { asksExecutors, candidates, choose } from "./routes.js";
import { spread } from "./shards.js";
import { waitingKey } from "./waiting.js";

/** The pre-read may fill `MAX_OPEN_RUNS` by itself, and firings must still be able to split. */
const MAX_WITH_SHARDS = MAX_OPEN_RUNS * 1.25;

/** Takes a due run past its block strategy and its route, into an executor's outbox. */
export class Dispatcher {
  readonly #toWake = new Set<LiveApp>();

  constructor(private readonly term: Term) {}

  /** The run's time has come. */
  admit(run: LiveRun, now: number): void {
    const { firing, job } = run;
    const untouched = firing.origin === Origin.SCHEDULE && run.attempt === 1 && run.state === RunState.SCHEDULED;
    // A firing that has been split has fired, and a record of missed times would swallow its shards.
    if (untouched && run.shardTotal <= 1 && now - run.dueAt - firing.readLateBy > job.maxLatenessMs) {
      this.term.misfires.record(run, { last: run.dueAt, count: 1 });
      return;
    }
    run.wasBlocked = run.reason === RunReason.EARLIER_RUN;
    this.place(run);
  }

  /** Moves the run on as far as it can go now. */
  place(run: LiveRun): void {
    const { job } = run;
    run.phase = Phase.routing;
    if (job.spec.blockScope === BlockScope.CLUSTER && !run.lane && !this.term.lanes.enter(run, undefined)) return;
    const turnOn = run.lane?.executor;
    if (run.coordinating) this.term.flows.begin(run);
    else if (turnOn?.available) this.#assign(run, turnOn);
    else if (run.shardTotal === 0) this.#split(run);
    else if (asksExecutors(job.routing)) void this.#probe(run);
    else this.#assign(run, choose(run));
  }

  placeAgain(run: LiveRun): void {
    this.unqueue(run);
    this.place(run);
  }

  /** Takes the run out of whatever queue for an executor it is in, or off its executor. */
  unqueue(run: LiveRun): void {
    const { app } = run.job;
    if (run.phase === Phase.routing) app.waiting.delete(run);
    const holder = run.phase === Phase.queued ? run.choice : run.executor;
    if (!holder?.runs.delete(run)) return;
    if (run.phase === Phase.queued) holder.outbox.delete(run);
    if (app.waiting.size) this.wakeSoon(app);
  }

  showWaiting(run: LiveRun, reason: RunReason): void {
    if (run.state === RunState.WAITING && run.reason === reason) return;
    run.state = RunState.WAITING;
    run.reason = reason;
    run.executor = undefined;
    this.term.ledger.changes.runs.update(run);
  }

  /** An executor of the app may have become available. */
  wakeSoon(app: LiveApp): void {
    if (this.#toWake.size === 0) queueMicrotask(() => this.#wakeAll());
    this.#toWake.add(app);
  }

  /** Fails the runs that have waited too long for an executor, and lets the others try again. */
  checkWaiting(app: LiveApp): void {
    const now = this.term.clock.now();
    const overdue: LiveRun[] = [];
    for (const runs of [app.waiting.all(), ...app.executors.map(({ outbox }) => outbox)]) {
      for (const run of runs) {
        if (this.#outOfTime(run, now, now)) overdue.push(run);
      }
    }
    for (const run of overdue) this.#giveUp(run);
    if (app.waiting.size) this.wakeSoon(app);
  }

  #assign(run: LiveRun, executor: LiveExecutor | undefined): void {
    const { job } = run;
    const { handover, lanes } = this.term;
    if (run.lane?.executor && run.lane.executor !== executor) lanes.leave(run);
    if (!executor) {
      this.#wait(run);
      return;
    }
    job.app.waiting.delete(run);
    run.choice = executor;
    job.starvedSince = undefined;
    if (!run.lane && !lanes.enter(run, executor)) return;
    run.phase = Phase.queued;
    executor.runs.add(run);
    executor.outbox.add(run);
    handover.flushSoon(executor);
  }

  async #probe(run: LiveRun): Promise<void> {
    const ticket = ++run.ticket;
    run.job.app.waiting.delete(run);
    const executor = await probe(run);
    if (run.phase !== Phase.routing || run.ticket !== ticket || run.job.app.partition.stage !== "ready") return;
    const taken = executor && run.job.routing === Route.BUSYOVER && run.job.hasRunOn(executor, run);
    if (executor && (taken || !executor.available)) this.place(run);
    else this.#assign(run, executor);
  }

  /** A firing gets its shards at the last moment, when it is known which executors are there. */
  #split(run: LiveRun): void {
    const { firings, ledger, runs } = this.term;
    const executors = spread(run);
    if (!executors.length || runs.size + ledger.changes.runs.created.length + executors.length > MAX_WITH_SHARDS) {
      this.#wait(run);
      return;
    }
    run.job.app.waiting.delete(run);
    run.shardTotal = executors.length;
    ledger.changes.runs.update(run);
    const shards = executors.map((_, index) =>
      index ? firings.create(run.firing, index, run.shardTotal, run.attempt) : run,
    );
    for (const [index, shard] of shards.entries()) {
      shard.choice = executors[index];
      shard.wasBlocked = run.wasBlocked;
      this.place(shard);
    }
  }

  #wait(run: LiveRun): void {
    const { job } = run;
    const now = this.term.clock.now();
    job.starvedSince ??= now;
    // A run that was behind one that found no executor has been waiting for an executor all along.
    const since = run.wasBlocked ? Math.max(job.starvedSince, run.retryAt || run.dueAt) : now;
    if (this.#outOfTime(run, since, now)) {
      this.#giveUp(run);
      return;
    }
    job.app.waiting.add(run, waitingKey(run));
    this.showWaiting(run, RunReason.NO_EXECUTOR);
  }

  /** A run's wait counts from `since`. A fixed shard gets more time while its own firing fills the executors. */
  #outOfTime(run: LiveRun, since: number, now: number): boolean {
    const { job, firing } = run;
    run.deadline ??= since + job.maxLatenessMs;
    if (now < run.deadline) return false;
    if (!job.spec.shards || run.phase !== Phase.routing) return true;
    if (!job.runs.some((other) => other.firing === firing && other.phase >= Phase.queued)) return true;
    run.deadline = now + job.maxLatenessMs;
    return false;
  }

  #giveUp(run: LiveRun): void {
    const { app, need, maxLatenessMs } = run.job;
    const what = need.script ? "takes scripts of this kind" : `has the handler "${need.handler}"`;
    const labels = need.labels.length ? ` It needs the labels ${need.labels.join(", ")}.` : "";
    run.message = `For ${maxLatenessMs / 1000} s no executor of ${app.known.name} that ${what} was connected and had room.${labels}`;
    if (run.choice?.lastFailure) run.message += ` ${run.choice.name}: ${storable(run.choice.lastFailure, "start")}`;
    this.term.outcomes.end(run, RunState.FAILED, RunReason.NO_EXECUTOR);
  }

  #wakeAll(): void {
    for (const app of this.#toWake) {
      this.#toWake.delete(app);
      if (app.partition.stage !== "ready") continue;
      app.waiting.offer((run) => {
        const { job } = run;
        const worthAsking = (executor: LiveExecutor): boolean =>
          executor.available && (job.routing === Route.FAILOVER || !job.hasRunOn(executor, run));
        if (!asksExecutors(job.routing) || candidates(run).some(worthAsking)) this.place(run);
      });
    }
  }
}
