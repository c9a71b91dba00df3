import { SECOND } from "../../proto/time.js";
import type { Cancel } from "../base/clock.js";
import type { Term } from "../cluster/term.js";
import { TRIGGERS_PER_BATCH } from "../executors/link.js";
import { type LiveRun, Phase } from "../runs/live-run.js";
import { Timeline } from "./timeline.js";

/**
 * A large slot goes out in parts, so that executors work on the first while the admin prepares the next. A part grows
 * past its least size until some executor has a full batch, or each of thousands would get a message for every run.
 */
const [LEAST_PART, LARGEST_PART] = [TRIGGERS_PER_BATCH, 25_000];
const MOST_PARTS_WAITED_FOR = 50;

/** Holds runs that are on disk until their time. A tick touches no database, and is never early. */
export class Wheel {
  readonly #slots = new Timeline<LiveRun>();
  #timer?: { at: number; cancel: Cancel };
  /** The slot that is going out, and how much of it has. */
  #turning?: { slot: LiveRun[]; done: number };

  constructor(private readonly term: Term) {}

  add(runs: LiveRun[]): void {
    for (const run of runs) this.#slots.add(run.retryAt || run.dueAt, run);
    if (this.#slots.earliest < (this.#timer?.at ?? Number.POSITIVE_INFINITY)) this.rewind();
  }

  /** Sets the timer afresh, as the clock may have been corrected or the lease renewed. */
  rewind(): void {
    if (!this.#turning) this.#tick();
  }

  /** For work that can wait a moment: resolves once the slot that is going out, if any, is with the executors. */
  async giveWay(): Promise<void> {
    if (!this.#turning) return;
    for (let part = 0; this.#turning && part < MOST_PARTS_WAITED_FOR; part++) await new Promise(setImmediate);
    // The handover takes a turn of its own.
    await new Promise(setImmediate);
  }

  stop(): void {
    this.#timer?.cancel();
    this.#timer = undefined;
  }

  #tick(): void {
    const { clock, dispatcher, handover } = this.term;
    this.stop();
    const now = clock.now();
    for (let part = 0; this.term.leased; part++) {
      if (!this.#turning && this.#slots.earliest <= now) {
        this.#turning = { slot: this.#slots.first(), done: 0 };
        this.#slots.dropFirst();
      }
      if (!this.#turning) {
        this.#wait(now);
        return;
      }
      if (part >= (handover.hasFullBatch ? LEAST_PART : LARGEST_PART)) return void setImmediate(() => this.#tick());
      const run = this.#turning.slot[this.#turning.done++] as LiveRun;
      if (this.#turning.done === this.#turning.slot.length) this.#turning = undefined;
      if (run.phase === Phase.ahead && run.job.app.partition.stage === "ready") dispatcher.admit(run, now);
    }
    // The lease has lapsed. Its renewal rewinds.
    for (const run of this.#turning?.slot.slice(this.#turning.done) ?? [])
      this.#slots.add(run.retryAt || run.dueAt, run);
    this.#turning = undefined;
  }

  #wait(now: number): void {
    const at = this.#slots.earliest;
    // A later time is looked at again with each renewal of the lease.
    if (at - now < 10 * SECOND) this.#timer = { at, cancel: this.term.clock.after(at - now, () => this.#tick()) };
  }
}
