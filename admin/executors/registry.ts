import { RunReason, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { SECOND } from "../../proto/time.js";
import type { ExecutorRow } from "../../sql/tables/cluster.js";
import type { KnownApp } from "../apps/app-directory.js";
import { IdBlocks } from "../cluster/id-blocks.js";
import type { Term } from "../cluster/term.js";
import { takeBack } from "../dispatch/take-back.js";
import { Phase } from "../runs/live-run.js";
import { executorErrors } from "./errors.js";
import type { LiveApp } from "./live-app.js";
import { type ExecutorDetails, LiveExecutor } from "./live-executor.js";

export const HTTP_LEASE_MS = 90 * SECOND;
export const HTTP_DETAILS: ExecutorDetails = {
  version: "",
  handlers: [],
  labels: [],
  acceptsScripts: false,
  capacity: 0,
};
const MAX_EXECUTORS = 20_000;
/** An executor whose link takes nothing for this long is passed over. */
const STALL_MS = 4 * SECOND;

/** Who is there: executors come, rest, and go when their leases end. */
export class Registry {
  readonly #ids: IdBlocks;

  constructor(private readonly term: Term) {
    this.#ids = new IdBlocks(term.database, term.clock, "executor");
  }

  /** The executor with this instance id or, without one, at the address `name`. It is added if it is new. */
  async ensure(known: KnownApp, instanceId: string, name: string, details: ExecutorDetails): Promise<LiveExecutor> {
    const found = this.term.owned(known).find(instanceId, name);
    if (found) return found;
    const id = await this.#ids.next();
    const app = this.term.owned(known);
    if (app.executors.length >= MAX_EXECUTORS)
      throw executorErrors.TOO_MANY_EXECUTORS({ app: known.name, limit: MAX_EXECUTORS });
    const row = { id, instance_id: instanceId, name, registered_at: this.term.clock.now() };
    const executor = app.find(instanceId, name) ?? this.#add(new LiveExecutor(app, row, details));
    this.term.ledger.changes.executors.add(executor);
    return executor;
  }

  /** From an earlier owner. Its lease starts anew. */
  restore(app: LiveApp, row: ExecutorRow): LiveExecutor {
    const { drained = false, ...details } = JSON.parse(row.details);
    const executor = new LiveExecutor(app, row, details);
    executor.drained = drained;
    const sealed = executor.details.registration?.sealedToken;
    if (sealed) executor.token = this.term.setting.secret.tryToOpen(sealed) ?? "";
    return this.#add(executor);
  }

  setDetails(executor: LiveExecutor, details: ExecutorDetails): void {
    if (JSON.stringify(details) === JSON.stringify(executor.details)) return;
    executor.details = details;
    executor.app.abilitiesChanged();
    this.term.ledger.changes.executors.add(executor);
  }

  /** Brings the app's executors in line with its manual addresses and its opt-in to scripts. */
  followSettings(app: LiveApp, known: KnownApp): void {
    app.known = known;
    if (app.partition.stage !== "ready") return;
    app.abilitiesChanged();
    const follow = (): void => {
      const manual = new Set(app.known.spec.manualAddresses.map((address) => app.find("", address)));
      for (const executor of app.executors) {
        executor.manual = manual.has(executor);
        if (executor.isHttp && !executor.expected) this.reroute(executor);
      }
      this.term.dispatcher.wakeSoon(app);
    };
    follow();
    const missing = known.spec.manualAddresses.filter((address) => !app.find("", address));
    if (!missing.length) return;
    app.settled = Promise.all(missing.map((address) => this.ensure(known, "", address, HTTP_DETAILS))).then(
      follow,
      (error) => {
        if (app.partition.stage === "ready") this.term.fail(error);
      },
    );
  }

  /** Passes the executor over for a while. */
  rest(executor: LiveExecutor, ms: number): void {
    executor.restsUntil = this.term.clock.monotonic() + ms;
    this.reroute(executor);
  }

  /** Routes again what waits for the executor's link. */
  reroute(executor: LiveExecutor): void {
    if (executor.outbox.size) takeBack(this.term, [...executor.outbox]);
  }

  checkLeases(app: LiveApp): void {
    const { clock, soundSince, setting } = this.term;
    const now = clock.monotonic();
    for (const executor of app.executors) {
      if (now >= (executor.restsUntil ?? now)) executor.restsUntil = undefined;
      if (executor.outbox.size === 0 || executor.marking || executor.pauses) executor.flushedAt = now;
      else if (now - Math.max(executor.flushedAt, soundSince) > STALL_MS) this.rest(executor, STALL_MS);

      const silence = now - Math.max(executor.heardAt, soundSince);
      if (!executor.isHttp) {
        if (silence > setting.executorLeaseMs) this.end(executor, "its lease ended");
      } else if (silence > HTTP_LEASE_MS) {
        this.unregister(executor);
        if (!executor.manual && executor.runs.size === 0) this.end(executor, "its registration ended");
      }
    }
  }

  /** Ends routing to an HTTP executor, but not its runs. */
  unregister(executor: LiveExecutor): void {
    if (!executor.details.registration) return;
    this.setDetails(executor, HTTP_DETAILS);
    if (!executor.expected) this.reroute(executor);
  }

  end(executor: LiveExecutor, why: string): void {
    const { clock, dispatcher, ledger, log, outcomes } = this.term;
    executor.endedAt = clock.now();
    executor.app.remove(executor);
    executor.hangUp?.();
    void executor.link?.close();
    executor.link = undefined;
    ledger.changes.executors.add(executor);

    const runs = [...executor.runs];
    const lost = runs.filter((run) => run.handedOver);
    takeBack(
      this.term,
      runs.filter((run) => run.unsent),
    );
    for (const run of runs) if (run.phase === Phase.overdue) outcomes.forget(run);
    for (const run of lost) {
      run.message = `The executor ${executor.name} went away without a result: ${why}.`;
      outcomes.end(run, RunState.LOST, RunReason.EXECUTOR_GONE);
    }
    dispatcher.wakeSoon(executor.app);
    const facts = { app: executor.app.known.name, executor: executor.name };
    if (lost.length) log.warn({ ...facts, lost: lost.length }, `Executor gone, with runs: ${why}`);
    else log.info(facts, `Executor gone: ${why}`);
  }

  /** When the app leaves this admin. Nothing is written: the leases go on with the next owner. */
  disconnectAll(app: LiveApp): void {
    for (const executor of app.executors) {
      executor.hangUp?.();
      // What has been marked as sent had better be.
      void this.term.httpRuns.quiet(executor).then(() => executor.link?.close());
    }
  }

  #add(executor: LiveExecutor): LiveExecutor {
    executor.heardAt = executor.flushedAt = this.term.clock.monotonic();
    executor.app.add(executor);
    if (executor.isHttp) executor.link = this.term.httpRuns.openLink(executor);
    return executor;
  }
}
