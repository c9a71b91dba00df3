import { BlockScope, BlockStrategy } from "../../../proto/gen/tickwheel/v1/job.js";
import type { Clock } from "../../base/clock.js";
import type { RunLife } from "../runs/life.js";
import type { StartsFirst } from "../schedule/starts-first.js";
import type { Delivery, Link } from "../state/link.js";
import { TRIGGERS_PER_BATCH } from "../state/link.js";
import type { LiveExecutor } from "../state/live-executor.js";
import type { LiveRun } from "../state/live-run.js";
import type { Lease, Ledger } from "../state/ports.js";
import { giveSecrets } from "../state/run-secrets.js";
import { Soon } from "../state/soon.js";
import type { Clearances } from "./clearances.js";

/** Filling each place as it comes free would take a commit for every few runs. */
const LEAST_BATCH = 256;

interface Needs {
  clock: Pick<Clock, "now" | "monotonic">;
  lease: Pick<Lease, "held" | "fail">;
  ledger: Pick<Ledger, "afterCommit">;
  life: Pick<RunLife, "becomeRecording" | "becomeSent">;
  startsFirst: Pick<StartsFirst, "hasFullBatch" | "noteBackedUp">;
  clearances: Pick<Clearances, "keepCleared" | "wayFor">;
  /** For runs that were recorded for an executor that then could not take them, or that a pause has overtaken. */
  takeBack(runs: LiveRun[]): void;
  /** The runs are about to go to an executor that will not be able to say whether it has them. */
  watch(executor: LiveExecutor, runs: LiveRun[]): void;
}

/** Empties outboxes into links, in batches. No run goes to an executor that the database does not name for it. */
export class Handover {
  readonly #toFlush: Soon<LiveExecutor>;

  constructor(private readonly needs: Needs) {
    // A message costs as much as dozens of runs, so all that this turn of the event loop sets free goes together.
    this.#toFlush = new Soon(
      needs.lease,
      (executor) => this.#flush(executor),
      (all) => setImmediate(all),
    );
  }

  flushSoon(executor: LiveExecutor): void {
    if (executor.outbox.size === 0) return;
    if (executor.outbox.size >= TRIGGERS_PER_BATCH) this.needs.startsFirst.hasFullBatch = true;
    this.#toFlush.add(executor);
  }

  #flush(executor: LiveExecutor): void {
    this.needs.startsFirst.hasFullBatch = false;
    while (
      executor.outbox.size &&
      executor.link &&
      this.#maySend(executor) &&
      this.#sendBatch(executor, executor.link)
    );
    if (executor.outbox.size) this.needs.clearances.keepCleared(executor);
  }

  #maySend(executor: LiveExecutor): boolean {
    return this.needs.lease.held && executor.app.partition.ready && executor.pauses === 0;
  }

  /** False if the link has too little room, or the executor is not cleared for more. */
  #sendBatch(executor: LiveExecutor, link: Link): boolean {
    const { clearances, clock, startsFirst } = this.needs;
    let room = link.room - executor.beingRecorded;
    if (room < Math.min(executor.outbox.size, LEAST_BATCH)) return false;
    const direct: LiveRun[] = [];
    const toRecord: LiveRun[] = [];
    for (const run of executor.outbox) {
      if (room-- === 0) break;
      const way = clearances.wayFor(run, executor);
      if (way === "notYet") break;
      (way === "direct" ? direct : toRecord).push(run);
    }
    if (!direct.length && !toRecord.length) return false;
    executor.flushedAt = clock.monotonic();
    if (toRecord.length || direct.some(({ firing }) => !firing.origin.isScheduledTime))
      clearances.keepCleared(executor);
    this.#send(executor, link, direct);
    if (toRecord.length) this.#recordAndSend(executor, link, toRecord);
    if (executor.outbox.size >= LEAST_BATCH) startsFirst.noteBackedUp(executor.app, direct.length + toRecord.length);
    return true;
  }

  #recordAndSend(executor: LiveExecutor, link: Link, runs: LiveRun[]): void {
    const { ledger, life, takeBack } = this.needs;
    for (const run of runs) life.becomeRecording(run);
    executor.beingRecorded += runs.length;
    const transitions = runs.map((run) => run.transitions);
    ledger.afterCommit(() => {
      executor.beingRecorded -= runs.length;
      const unchanged = runs.filter((run, index) => run.transitions === transitions[index]);
      if (executor.link === link && executor.ready && this.#maySend(executor)) this.#send(executor, link, unchanged);
      else if (executor.app.partition.stage !== "released") takeBack(unchanged);
      this.flushSoon(executor);
    });
  }

  #send(executor: LiveExecutor, link: Link, ready: LiveRun[]): void {
    const fit = this.#withoutUnfit(executor, ready);
    const runs = executor.app.pauses.isEmpty ? fit : this.#withoutPaused(executor, fit);
    if (!runs.length) return;
    for (const run of runs) this.needs.life.becomeSent(run);
    if (!executor.abilities.listsItsRuns) this.needs.watch(executor, runs);
    link.send(runs.map(toDelivery));
  }

  /** A job may have come to name secrets since its run was routed. */
  #withoutUnfit(executor: LiveExecutor, runs: LiveRun[]): LiveRun[] {
    const fits = ({ job }: LiveRun): boolean => executor.mayHave(job.need.secrets);
    if (runs.every(fits)) return runs;
    this.needs.takeBack(runs.filter((run) => !fits(run)));
    return runs.filter(fits);
  }

  #withoutPaused({ app }: LiveExecutor, runs: LiveRun[]): LiveRun[] {
    const now = this.needs.clock.now();
    const paused = new Set(runs.filter(({ job }) => app.pauses.holding(job.id, now)));
    if (paused.size) this.needs.takeBack([...paused]);
    return runs.filter((run) => !paused.has(run));
  }
}

function toDelivery(run: LiveRun): Delivery {
  const { id, job, firing, shard, shardTotal, attempt, executor } = run;
  const { spec } = job;
  const executorDecides =
    spec.blockScope === BlockScope.EXECUTOR &&
    spec.blockStrategy !== BlockStrategy.PARALLEL &&
    firing.origin.blocking === "byStrategy" &&
    !(
      spec.blockStrategy === BlockStrategy.COVER_EARLY &&
      executor?.abilities.appliesBlockStrategy &&
      executor.hasEntryOf(job)
    );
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
    inputs: firing.flowInputs?.inputs,
    workflowParam: firing.flowInputs?.workflowParam,
    mapReduce: firing.flowInputs?.mapReduce,
    secrets: giveSecrets(run),
    blockStrategy: executorDecides ? spec.blockStrategy : BlockStrategy.SERIAL_EXECUTION,
  };
}
