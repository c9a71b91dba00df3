import { SECOND } from "../../../proto/time.js";
import type { Cancel } from "../../base/clock.js";
import type { Link } from "../state/link.js";
import type { LiveExecutor } from "../state/live-executor.js";
import type { LiveRun } from "../state/live-run.js";
import type { EngineClock, Lease, Ledger } from "../state/ports.js";
import { Timeline } from "../state/timeline.js";

/** A run goes to an executor only if that was alive this shortly before the run's turn. */
const GRACE_MS = SECOND / 2;
/** One beat serves the runs of this long a stretch. It is sent so early that the answer is stored before they are due. */
const [STRETCH_MS, LEAD_MS] = [200, 280];
/** While unplanned runs keep going out, the next beat is sent before the last has run out. */
const RENEW_BEFORE_MS = 200;

interface Needs {
  clock: EngineClock;
  lease: Pick<Lease, "fail">;
  ledger: Pick<Ledger, "changesOf" | "afterCommit">;
  /** The executor may have been cleared for more. */
  onChange(executor: LiveExecutor): void;
}

/**
 * Keeps runs from executors that have died without a word. An executor that answers a beat is cleared for the next half
 * second, and that is stored. A later owner thus knows that no run which was due after it can have been sent.
 */
export class Clearances {
  readonly #beats = new Timeline<LiveExecutor>();
  #timer?: { at: number; cancel: Cancel };

  constructor(private readonly needs: Needs) {}

  /** Plans a beat just before each of these runs is due. */
  expect(runs: LiveRun[]): void {
    for (const { routedAhead, executor, dueAt } of runs) {
      if (!routedAhead || !executor?.abilities.listsItsRuns || dueAt <= executor.sentThrough) continue;
      const at = dueAt - (dueAt % STRETCH_MS) - LEAD_MS;
      if (executor.beatPlannedAt !== at) this.#beats.add(at, executor);
      executor.beatPlannedAt = at;
    }
    if (this.#beats.earliest < (this.#timer?.at ?? Number.POSITIVE_INFINITY)) this.resetTimer();
  }

  /** Not for scheduled times that go out as routed: the next of those has a beat planned for it. */
  keepCleared(executor: LiveExecutor): void {
    if (this.needs.clock.monotonic() > executor.clearedUntil - RENEW_BEFORE_MS) this.#ask(executor);
  }

  /** How a run in the executor's outbox may go now: as it was routed ahead, after a write of its own, or not yet. */
  wayFor(run: LiveRun, executor: LiveExecutor): "direct" | "recorded" | "notYet" {
    // It could not say later whether it got the run, so the database must know that it may have.
    if (!executor.abilities.listsItsRuns) return "recorded";
    const asStored = run.routedAhead && run.executor === executor && run.jobVersion === run.job.record.version;
    const asRouted = asStored && !run.job.unstoredEnds;
    if (asRouted && run.dueAt <= executor.storedSentThrough) return "direct";
    if (run.queuedAt > executor.clearedUntil) return "notYet";
    return asRouted && run.dueAt <= executor.sentThrough ? "notYet" : "recorded";
  }

  resetTimer(): void {
    const { clock } = this.needs;
    this.stop();
    const now = clock.now();
    while (this.#beats.earliest <= now) {
      for (const executor of this.#beats.takeFirst()) {
        executor.beatPlannedAt = 0;
        this.#ask(executor);
      }
    }
    const at = this.#beats.earliest;
    if (at - now < 10 * SECOND) this.#timer = { at, cancel: clock.after(at - now, () => this.resetTimer()) };
  }

  stop(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  #ask(executor: LiveExecutor): void {
    const { link } = executor;
    if (!link || executor.beingAsked === link || !executor.abilities.listsItsRuns || !executor.app.partition.ready)
      return;
    executor.beingAsked = link;
    this.#askOn(link, executor).catch((error) => this.needs.lease.fail(error));
  }

  async #askOn(link: Link, executor: LiveExecutor): Promise<void> {
    const { clock, ledger, onChange } = this.needs;
    // An answer may be old by the time that it is read, so it counts from the question.
    const [until, through] = [clock.monotonic() + GRACE_MS, clock.now() + GRACE_MS];
    const answered = await link.beat().then(
      () => true,
      () => false,
    );
    if (executor.beingAsked === link) executor.beingAsked = undefined;
    if (!executor.app.partition.ready) return;
    if (answered) executor.clearedUntil = until;
    // Runs that the wheel holds back are not sent, so they must not count as lost with their executor.
    if (answered && through > executor.sentThrough && !clock.holdsSchedules) {
      executor.sentThrough = through;
      ledger.changesOf(executor.app.partition).clearedExecutors.add(executor);
      ledger.afterCommit(() => {
        executor.storedSentThrough = through;
        onChange(executor);
      });
    }
    onChange(executor);
  }
}
