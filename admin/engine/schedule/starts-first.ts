import type { Clock } from "../../base/clock.js";
import { pause } from "../../base/clock.js";
import type { LiveApp } from "../state/live-app.js";

/** Past this, a stream's heartbeats would wait too long behind its results. */
const RESULTS_WAIT_MS = 500;
/** A link that takes nothing for this long is stuck, and not busy. */
const BACKED_UP_MS = 150;
export const LOOK_AGAIN_MS = 50;
/** Few enough that a manual trigger, or a run that must be recorded, is not held up by the commit before its own. */
export const RUNS_PER_COMMIT = 2000;
/** An overloaded app gets one commit's runs in this time. Its links take more, so the overload clears. */
const TURN_MS = 100;

/** How fast an app's links work through a backlog. All times are monotonic. */
interface Drain {
  countedFrom: number;
  runs: number;
  backedUpUntil: number;
  fastUntil: number;
  nextTurnAt: number;
}

/** Starting the runs that are due goes before work that can wait: storing results, and reading further ahead. */
export class StartsFirst {
  /** The wheel is part of the way through a slot. */
  slotGoingOut = false;
  /** Some executor has enough to be getting on with, so the wheel lets the handover have its turn. */
  hasFullBatch = false;
  #backedUpUntil = 0;
  readonly #drains = new WeakMap<Pick<LiveApp, "id">, Drain>();
  readonly #heldCallbacks = new Set<() => void>();

  constructor(private readonly clock: Clock) {}

  /** A link has taken that many of more due runs than it can take at once. */
  noteBackedUp(app: Pick<LiveApp, "id">, taken: number): void {
    const now = this.clock.monotonic();
    this.#backedUpUntil = now + BACKED_UP_MS;
    const drain = this.#drains.get(app) ?? { countedFrom: now, runs: 0, backedUpUntil: 0, fastUntil: 0, nextTurnAt: 0 };
    this.#drains.set(app, drain);
    drain.backedUpUntil = this.#backedUpUntil;
    if (now - drain.countedFrom > TURN_MS) [drain.countedFrom, drain.runs] = [now, 0];
    drain.runs += taken;
    if (drain.runs > RUNS_PER_COMMIT) drain.fastUntil = this.#backedUpUntil;
  }

  /** For times that are past already. They cost nothing while they are unread, and much as runs that wait. */
  takeTurnToCatchUp(app: Pick<LiveApp, "id">): boolean {
    const [now, drain] = [this.clock.monotonic(), this.#drains.get(app)];
    if (!drain || now >= drain.fastUntil) return true;
    if (now < drain.nextTurnAt) return false;
    drain.nextTurnAt = now + TURN_MS;
    return true;
  }

  /** Results do not wait for a link that is backed up, since it is they that make room on its executor. */
  async beforeResults(): Promise<void> {
    if (!this.slotGoingOut) return;
    const nextTurn = (): Promise<void> => new Promise((resolve) => setImmediate(resolve));
    await this.#giveWay(() => this.slotGoingOut, RESULTS_WAIT_MS, nextTurn);
    // The handover takes a turn of its own.
    await nextTurn();
  }

  /** An HTTP executor has no capacity that results would free, so they wait while its app's runs go out one by one. */
  holdCallback(app: Pick<LiveApp, "id">, store: () => Promise<void>): Promise<void> {
    const busy = (): boolean => this.clock.monotonic() < (this.#drains.get(app)?.backedUpUntil ?? 0);
    if (!busy()) return store();
    return new Promise((resolve) => {
      const letGo = (): void => {
        if (this.#heldCallbacks.delete(letGo)) resolve(store());
      };
      this.#heldCallbacks.add(letGo);
      void this.#giveWay(busy, RESULTS_WAIT_MS, () => pause(this.clock, LOOK_AGAIN_MS)).then(letGo);
    });
  }

  /** Before partitions are given up, since not every executor resends a result that is refused. */
  letCallbacksGo(): void {
    for (const letGo of this.#heldCallbacks) letGo();
  }

  /** `spareMs` is how long the pre-read can afford to wait. */
  beforeReadingAhead(spareMs: number, signal: AbortSignal): Promise<void> {
    const busy = (): boolean => !signal.aborted && this.clock.monotonic() < this.#backedUpUntil;
    return this.#giveWay(busy, spareMs, () => pause(this.clock, LOOK_AGAIN_MS, signal));
  }

  async #giveWay(busy: () => boolean, atMostMs: number, wait: () => Promise<void>): Promise<void> {
    const until = this.clock.monotonic() + atMostMs;
    while (busy() && this.clock.monotonic() < until) await wait();
  }
}
