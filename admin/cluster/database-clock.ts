import { DAY, MINUTE } from "../../proto/time.js";
import type { Store } from "../../sql/store.js";
import type { Cancel, Clock } from "../base/clock.js";
import { LEASE_MS, SET_BACK_MS } from "../engine/state/partition.js";
import type { EngineClock } from "../engine/state/ports.js";
import type { LeaseTime } from "./held-partition.js";

/** A step of more than this is not believed at once, unless it corrects earlier leaps ahead. */
const LEAP_MS = MINUTE;
const HOLD_MS = MINUTE;
/** For this long after a leap, purges and expiries go on as if it had not happened. */
export const DOUBT_MS = DAY;

/** The database's time was `now` at some moment between the two monotonic readings. */
export interface TimeSample {
  now: number;
  askedAt: number;
  answeredAt: number;
  /** The machine's wall clock less its monotonic one, when it was asked. A suspend since then must still show. */
  machineOffset: number;
}

/** The last large step of the database's clock. It is stored, so that it holds across restarts. */
export interface ClockStep {
  /** What the clock showed just after it. */
  at: number;
  /** Below 0 for a step back. */
  byMs: number;
  /** How far the clock is ahead by the leaps that are still in doubt. */
  doubtedMs: number;
  /** How far it left the clock from the time that runs went on by, if it was not followed at once. */
  heldMs?: number;
  /** No admin was running, so it may as well have been an outage. */
  unseen?: true;
  /** No admin was running, so the time that runs go on by may be short by the outage. */
  guessed?: true;
}

/** What earlier admins have left in the database. */
export interface ClockHistory {
  stored?: ClockStep;
  /** When the last lease ends, by what the database's clock showed. */
  lastSeen: number;
  /** The same by the time that runs went by, which a leap does not move while it is held. */
  reached: number;
  /** Every step up to this time has been stored. */
  lastSure: number;
}

/**
 * The database's time, carried on the local monotonic clock, so that all admins schedule on one clock. When that leaps,
 * this one goes on as before for a minute, in case the leap is corrected.
 */
export class DatabaseClock implements EngineClock {
  lastStep?: ClockStep;
  /** Told of each large step. */
  onStep?: (step: ClockStep) => void;
  #offset: number;
  /** A leap that has not been followed yet, and the monotonic time at which it will be. */
  #leap?: { byMs: number; followAt: number };
  #latestBeforeStep = 0;
  #sampledAt = 0;
  /** How long it had gone without a sample when it saw the last step, which may be as much older. */
  #blindMs = 0;
  /** That of the last sample. */
  #machineOffset: number;

  constructor(private readonly local: Clock) {
    this.#offset = this.#machineOffset = local.now() - local.monotonic();
  }

  now(): number {
    return Math.floor(this.local.monotonic() + this.#offset);
  }

  monotonic(): number {
    return this.local.monotonic();
  }

  after(ms: number, callback: () => void): Cancel {
    return this.local.after(ms, callback);
  }

  latest(): number {
    return Math.max(this.#latestBeforeStep, this.now());
  }

  get holdsSchedules(): boolean {
    return this.#leap !== undefined;
  }

  get mayBeBehind(): boolean {
    return this.holdsSchedules && this.lastStep?.guessed === true;
  }

  /** What the database's clock shows, also during a hold. Leases and signs of life go by this. */
  shown(): number {
    return this.now() + (this.#leap?.byMs ?? 0);
  }

  expiryNow(): number {
    return this.lastStep?.unseen ? this.now() : this.purgeNow();
  }

  purgeNow(): number {
    return Math.min(this.now(), this.shown() - this.#doubtedMs(this.shown()));
  }

  /** The machine's own clock has leapt since the last sample, as after a suspend, so `now` may be far behind. */
  get mayHaveSlept(): boolean {
    return this.local.now() - this.local.monotonic() - this.#machineOffset > LEAP_MS;
  }

  async sample(store: Store): Promise<TimeSample> {
    const askedAt = this.monotonic();
    const machineOffset = this.local.now() - askedAt;
    const now = await store.adapter.now(store.db);
    return { now, askedAt, answeredAt: this.monotonic(), machineOffset };
  }

  /** For a lease that is written with this sample, which may show a leap that has yet to be looked at, or end a hold. */
  leaseTime({ now, answeredAt }: TimeSample): LeaseTime {
    const expected = this.#isHoldOver(answeredAt) ? this.shown() : this.now();
    return { shown: now, now: Math.abs(now - expected) > LEAP_MS ? this.now() : now };
  }

  /** A hold that ran out while this one was cut off has ended for the others. */
  async sharedNow(store: Store): Promise<number> {
    return this.#isHoldOver(this.monotonic()) ? this.leaseTime(await this.sample(store)).now : this.now();
  }

  /** False while the next sample that is followed will make `now` leap, or begin a hold. */
  isSettled({ now }: TimeSample): boolean {
    return Math.abs(now - this.shown()) <= LEAP_MS && !this.#isHoldOver(this.monotonic());
  }

  /** An admin that did not see a leap, and so has got to one of these times, must not be set back by those that did. */
  endHoldIfPassed(times: number[]): void {
    const isPassed = (time: number): boolean => time > this.now() + LEAP_MS && time <= this.shown() + SET_BACK_MS;
    if (this.#leap && times.some(isPassed)) this.#leap.followAt = 0;
  }

  /** When the sample was asked for, by what this clock says now. */
  timeOf({ askedAt }: TimeSample): number {
    return Math.floor(askedAt + this.#offset);
  }

  /** Forgets the local wall clock, before anything has been scheduled. */
  start({ now, answeredAt, machineOffset }: TimeSample, { stored, lastSeen, lastSure, reached }: ClockHistory): void {
    this.#offset = now - answeredAt;
    this.#sampledAt = answeredAt;
    this.lastStep = stored;
    const hold = (byMs: number, since: number): void => {
      this.#leap = { byMs, followAt: answeredAt + since + HOLD_MS - now };
      this.#offset -= byMs;
    };
    // It was no outage if, by this machine's clock, runs were going a moment ago.
    const byMachine = Math.floor(answeredAt + machineOffset);
    const isUnstoredLeap =
      now - Math.max(byMachine, reached) > LEAP_MS &&
      Math.abs(byMachine - reached) < LEAP_MS &&
      (stored?.at ?? 0) < reached;
    // A machine that is hours off gives no time to hold at, but still tells that days have not passed.
    const mayBeOutage = now - byMachine <= DOUBT_MS || Math.abs(byMachine - reached) > DOUBT_MS;
    if (stored?.heldMs && now >= stored.at && now < stored.at + HOLD_MS) hold(stored.heldMs, stored.at);
    else if (isUnstoredLeap) {
      hold(now - byMachine, now);
      this.#noteStep(byMachine, now, { heldMs: this.#leap?.byMs });
    } else if (lastSure && now - lastSure > DOUBT_MS)
      this.#noteStep(lastSure, now, mayBeOutage ? { unseen: true } : {});
    else if (this.#isLeapBack(lastSeen - now)) {
      // The true time is at least that at which the last lease was written. This machine may know how much more.
      const least = lastSeen - LEASE_MS;
      const guess = byMachine > least && byMachine < least + LEAP_MS ? byMachine : least;
      hold(now - guess, now);
      this.#noteStep(guess, now, { heldMs: this.#leap?.byMs, guessed: true });
    } else if (lastSeen - now > SET_BACK_MS) this.#noteStep(lastSeen, now);
  }

  /** Moves only when the sample proves it wrong, and never ahead of the database, so that nothing fires early. */
  follow({ now, askedAt, answeredAt, machineOffset }: TimeSample): void {
    this.#machineOffset = machineOffset;
    // The database's offset lies between these.
    const [least, most] = [now - answeredAt, now + 1 - askedAt];
    const shownOffset = this.#offset + (this.#leap?.byMs ?? 0);
    const [aheadBy, backBy] = [least - shownOffset, shownOffset - most];
    const hasLeapt = aheadBy > LEAP_MS || this.#isLeapBack(backBy);

    const followAt = hasLeapt ? answeredAt + HOLD_MS : (this.#leap?.followAt ?? 0);
    const isWronglyBack = this.#offset - most > LEAP_MS && (hasLeapt || (this.#leap?.byMs ?? 0) < 0);
    const holds = (least - this.#offset > LEAP_MS || isWronglyBack) && answeredAt < followAt;
    this.#leap = holds ? { byMs: Math.floor(least - this.#offset), followAt } : undefined;
    if (aheadBy > LEAP_MS || backBy > SET_BACK_MS) {
      this.#blindMs = answeredAt - this.#sampledAt;
      this.#noteStep(Math.floor(answeredAt + shownOffset), now, { heldMs: this.#leap?.byMs });
    }
    this.#sampledAt = answeredAt;
    if (holds || (this.#offset >= least && this.#offset <= most)) return;
    // After a large step back, the stored runs say which times have fired.
    this.#latestBeforeStep = this.#offset - most > SET_BACK_MS ? 0 : this.latest();
    this.#offset = least;
  }

  /** An admin that started just after a leap took it for an outage. The others' stored step tells that this corrects it. */
  acceptIfCorrection(step: ClockStep, stored: ClockStep | undefined): void {
    if (!this.#leap || this.lastStep !== step || step.byMs > 0 || !stored) return;
    const doubtedMs = !stored.heldMs && isSameStep(step, stored) ? stored.doubtedMs - step.byMs : stored.doubtedMs;
    if (-step.byMs > LEAP_MS + doubtedMs) return;
    this.#leap.followAt = 0;
    step.heldMs = undefined;
    step.doubtedMs = Math.max(0, doubtedMs + step.byMs);
  }

  /** True if another admin has stored the same step before, whose hold this one then ends with. */
  joinHold(step: ClockStep, stored: ClockStep | undefined): boolean {
    if (!step.heldMs || !stored?.heldMs || !isSameStep(step, stored, this.#blindMs)) return false;
    if (this.#leap && this.lastStep === step) {
      this.#leap.followAt -= step.at - stored.at;
      this.lastStep = stored;
    }
    return true;
  }

  /** Its time is up, but no sample has been followed since. */
  #isHoldOver(monotonic: number): boolean {
    return monotonic >= (this.#leap?.followAt ?? Infinity);
  }

  /** What was leapt ahead may be taken back at once, however late. */
  #isLeapBack(backBy: number): boolean {
    return backBy > LEAP_MS + (this.lastStep?.doubtedMs ?? 0);
  }

  #noteStep(from: number, to: number, more: Pick<ClockStep, "unseen" | "guessed" | "heldMs"> = {}): void {
    const byMs = to - from;
    this.lastStep = { at: to, byMs, doubtedMs: Math.max(0, this.#doubtedMs(from) + byMs), ...more };
    this.onStep?.(this.lastStep);
  }

  #doubtedMs(shown: number): number {
    return this.lastStep && shown < this.lastStep.at + DOUBT_MS ? this.lastStep.doubtedMs : 0;
  }
}

function isSameStep(step: ClockStep, earlier: ClockStep, blindMs = 0): boolean {
  const laterBy = step.at - earlier.at;
  return Math.abs(step.byMs - earlier.byMs) <= SET_BACK_MS && laterBy >= 0 && laterBy < Math.max(HOLD_MS, blindMs);
}
