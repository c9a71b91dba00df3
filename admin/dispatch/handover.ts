import { BlockScope, BlockStrategy } from "../../proto/gen/tickwheel/v1/job.js";
import { Origin, RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import type { Term } from "../cluster/term.js";
import { type Delivery, type Link, TRIGGERS_PER_BATCH } from "../executors/link.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import { type LiveRun, Phase } from "../runs/live-run.js";
import { takeBack } from "./take-back.js";

/** Filling each place as it comes free would take a commit for every few runs. */
const LEAST_BATCH = 256;
/** A link that takes nothing for this long is stuck, and not busy. */
const BACKED_UP_MS = 150;

/** Empties outboxes into links, in batches. No run goes to an executor that the database does not name for it. */
export class Handover {
  /** Some executor has enough to be getting on with. */
  hasFullBatch = false;
  readonly #toFlush = new Set<LiveExecutor>();
  #backedUpUntil = 0;

  constructor(private readonly term: Term) {}

  /** A link is working through more due runs than it can take at once. */
  get backedUp(): boolean {
    return this.term.clock.monotonic() < this.#backedUpUntil;
  }

  flushSoon(executor: LiveExecutor): void {
    if (executor.outbox.size === 0) return;
    // A message costs as much as dozens of runs, so all that this turn of the event loop sets free goes together.
    if (this.#toFlush.size === 0) setImmediate(() => this.#flushAll());
    this.hasFullBatch ||= executor.outbox.size >= TRIGGERS_PER_BATCH;
    this.#toFlush.add(executor);
  }

  /** Should the run's end never be stored, the next owner may yet start it. So the job's later runs wait for that commit. */
  endedWithoutResult({ job }: LiveRun): void {
    job.unstoredEnds++;
    this.term.ledger.afterCommit(() => job.unstoredEnds--);
  }

  #flushAll(): void {
    this.hasFullBatch = false;
    for (const executor of this.#toFlush) {
      this.#toFlush.delete(executor);
      while (executor.outbox.size && executor.link && this.#maySend(executor) && this.#flush(executor, executor.link));
    }
  }

  #maySend(executor: LiveExecutor): boolean {
    return this.term.leased && executor.app.partition.stage === "ready" && executor.pauses === 0;
  }

  /** False if the link has too little room. */
  #flush(executor: LiveExecutor, link: Link): boolean {
    const { clock, ledger } = this.term;
    let room = link.room - executor.marking;
    if (room < Math.min(executor.outbox.size, LEAST_BATCH)) return false;
    executor.flushedAt = clock.monotonic();
    const direct: LiveRun[] = [];
    const marked: LiveRun[] = [];
    for (const run of executor.outbox) {
      if (room-- === 0) break;
      executor.outbox.delete(run);
      // An HTTP executor cannot say later whether it got a run, so the database must know that it may have.
      if (run.routedAhead && run.executor === executor && !executor.isHttp && !run.job.unstoredEnds) direct.push(run);
      else marked.push(this.#mark(run, executor));
    }
    if (executor.outbox.size >= LEAST_BATCH) this.#backedUpUntil = executor.flushedAt + BACKED_UP_MS;
    if (direct.length) this.#send(executor, link, direct);
    if (!marked.length) return true;
    executor.marking += marked.length;
    const tickets = marked.map((run) => ++run.ticket);
    ledger.afterCommit(() => {
      executor.marking -= marked.length;
      const runs = marked.filter((run, index) => run.phase === Phase.marking && run.ticket === tickets[index]);
      if (executor.link === link && executor.ready && this.#maySend(executor)) this.#send(executor, link, runs);
      else if (executor.app.partition.stage !== "released") takeBack(this.term, runs);
      this.flushSoon(executor);
    });
    return true;
  }

  #mark(run: LiveRun, executor: LiveExecutor): LiveRun {
    run.phase = Phase.marking;
    run.state = RunState.RUNNING;
    run.reason = RunReason.UNSPECIFIED;
    run.executor = executor;
    // An HTTP executor does not report when it started a run.
    if (executor.isHttp) run.startedAt = this.term.clock.now();
    this.term.ledger.changes.runs.update(run);
    return run;
  }

  #send(executor: LiveExecutor, link: Link, runs: LiveRun[]): void {
    if (!runs.length) return;
    for (const run of runs) run.phase = Phase.sent;
    if (executor.isHttp) this.term.httpRuns.sending(executor, runs);
    link.send(runs.map(toDelivery));
  }
}

function toDelivery({ id, job, firing, shard, shardTotal, attempt }: LiveRun): Delivery {
  const { spec } = job;
  const executorDecides = spec.blockScope === BlockScope.EXECUTOR && spec.blockStrategy !== BlockStrategy.PARALLEL;
  return {
    runId: id,
    jobId: job.id,
    handler: spec.handler,
    param: firing.param ?? spec.param,
    shardIndex: shard,
    shardTotal,
    attempt,
    scheduledAtMs: firing.scheduledAt,
    timeoutMs: job.timeoutMs,
    script: spec.script,
    trace: firing.trace,
    inputs: firing.given?.inputs,
    workflowParam: firing.given?.workflowParam,
    mapReduce: firing.given?.mapReduce,
    blockStrategy:
      executorDecides && firing.origin !== Origin.BACKFILL_TIME ? spec.blockStrategy : BlockStrategy.SERIAL_EXECUTION,
  };
}
