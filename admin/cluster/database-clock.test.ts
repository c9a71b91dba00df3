import { expect, test } from "vitest";
import { DAY, HOUR, SECOND } from "../../proto/time.js";
import { ManualClock } from "../../test/support/manual-clock.js";
import { LEASE_MS } from "../engine/state/partition.js";
import { DatabaseClock } from "./database-clock.js";

function sampleOf(local: ManualClock, aheadMs: number) {
  const at = local.monotonic();
  return { now: local.now() + aheadMs, askedAt: at, answeredAt: at, machineOffset: local.now() - at };
}

const lastRanAt = (time: number) => ({ lastSeen: time, lastSure: time, reached: time });

function clocks() {
  const local = new ManualClock();
  const clock = new DatabaseClock(local);
  /** Waits, and then sees the database this far ahead of the machine. Gives how far ahead each of its times is. */
  return async (waitMs: number, aheadMs: number) => {
    await local.advance(waitMs);
    clock.follow(sampleOf(local, aheadMs));
    return [clock.shown(), clock.now(), clock.purgeNow()].map((time) => time - local.now());
  };
}

test("a small step is followed at once, a leap after a minute, and by purges after a day", async () => {
  const see = clocks();
  expect(await see(SECOND, 50_000)).toEqual([50_000, 50_000, 50_000]);
  expect(await see(SECOND, 0)).toEqual([0, 0, 0]);
  expect(await see(SECOND, HOUR)).toEqual([HOUR, 0, 0]);
  expect(await see(59 * SECOND, HOUR)).toEqual([HOUR, 0, 0]);
  expect(await see(SECOND, HOUR)).toEqual([HOUR, HOUR, 0]);
  expect(await see(DAY, HOUR)).toEqual([HOUR, HOUR, HOUR]);
});

test("leaps add up, and a correction takes them back", async () => {
  const see = clocks();
  await see(SECOND, HOUR);
  await see(60 * SECOND, HOUR);
  expect(await see(SECOND, 3 * HOUR)).toEqual([3 * HOUR, HOUR, 0]);
  expect(await see(SECOND, 0)).toEqual([0, 0, 0]);
});

test.for([
  ["the leap", { at: 0, byMs: HOUR, doubtedMs: HOUR, heldMs: HOUR }, 0],
  ["the correction", { at: 0, byMs: -HOUR, doubtedMs: 0 }, 0],
  ["a smaller leap", { at: 0, byMs: HOUR / 2, doubtedMs: HOUR / 2 }, HOUR],
] as const)("an admin that started after a leap, and finds %s stored by another", async ([, stored, aheadMs]) => {
  const local = new ManualClock();
  const clock = new DatabaseClock(local);
  clock.start(sampleOf(local, HOUR), lastRanAt(local.now() - HOUR));
  clock.follow(sampleOf(local, 0));
  clock.acceptIfCorrection(clock.lastStep!, { ...stored, at: local.now() });
  await local.advance(SECOND);
  clock.follow(sampleOf(local, 0));
  expect([clock.now() - local.now(), clock.holdsSchedules]).toEqual([aheadMs, aheadMs > 0]);
});

test("a reading from before a suspend does not hide it", () => {
  const local = new ManualClock();
  const clock = new DatabaseClock(local);
  const stale = sampleOf(local, 0);
  local.step(2 * HOUR);
  clock.follow(stale);
  expect(clock.mayHaveSlept).toBe(true);
});

test("an admin that was frozen through the others' hold does not begin another", async () => {
  const local = new ManualClock();
  const clock = new DatabaseClock(local);
  clock.start(sampleOf(local, 0), lastRanAt(local.now()));
  const stored = { at: local.now() + SECOND + HOUR, byMs: HOUR, doubtedMs: HOUR, heldMs: HOUR };
  await local.advance(70 * SECOND);
  clock.follow(sampleOf(local, HOUR));
  expect(clock.joinHold(clock.lastStep!, stored)).toBe(true);
  await local.advance(SECOND);
  clock.follow(sampleOf(local, HOUR));
  expect([clock.holdsSchedules, clock.now() - local.now()]).toEqual([false, HOUR]);
});

test("a lease covers the time that its own sample brings, also where that ends a hold", async () => {
  const local = new ManualClock();
  const clock = new DatabaseClock(local);
  for (let second = 0; second < 70; second++) {
    await local.advance(SECOND);
    const sample = sampleOf(local, second < 2 ? 0 : HOUR);
    const { now } = clock.leaseTime(sample);
    clock.follow(sample);
    expect(now, `after ${second} s`).toBe(clock.now());
  }
  expect(clock.now() - local.now()).toBe(HOUR);
});

test.for([
  ["holds too", 6 * SECOND, 0],
  ["has followed the leap", HOUR + 6 * SECOND, HOUR],
  ["is left over from a larger leap", 8 * HOUR, 0],
] as const)("a hold, and a partition whose owner %s", async ([, reachedMs, aheadMs]) => {
  const local = new ManualClock();
  const clock = new DatabaseClock(local);
  expect(clock.isSettled(sampleOf(local, HOUR))).toBe(false);
  clock.follow(sampleOf(local, HOUR));
  clock.endHoldIfPassed([local.now() + reachedMs]);
  expect(clock.isSettled(sampleOf(local, HOUR))).toBe(aheadMs === 0);
  await local.advance(SECOND);
  clock.follow(sampleOf(local, HOUR));
  expect([clock.now() - local.now(), clock.isSettled(sampleOf(local, HOUR))]).toEqual([aheadMs, true]);
});

test.for([
  ["a moment ago", 5 * SECOND, true],
  ["before an outage", HOUR, false],
] as const)("an admin starts with the database a day ahead, and runs last went %s", ([, agoMs, holds]) => {
  const local = new ManualClock();
  const clock = new DatabaseClock(local);
  clock.start(sampleOf(local, DAY), lastRanAt(local.now() - agoMs));
  const aheadMs = holds ? 0 : DAY;
  expect([clock.holdsSchedules, clock.now(), clock.expiryNow()]).toEqual([
    holds,
    local.now() + aheadMs,
    local.now() + aheadMs,
  ]);
});

test.for([
  ["is an hour behind the last runs", -HOUR, false],
  ["is an hour past them", HOUR, false],
  ["agrees with the database", 365 * DAY, true],
  ["is years behind both", -9000 * DAY, true],
] as const)("an admin starts with the database a year past the last runs, on a machine that %s", ([, ms, expires]) => {
  const local = new ManualClock();
  const clock = new DatabaseClock(local);
  const ranAt = local.now() - ms;
  clock.start(sampleOf(local, 365 * DAY - ms), lastRanAt(ranAt));
  const later = ranAt + 365 * DAY;
  expect([clock.now(), clock.purgeNow(), clock.expiryNow()]).toEqual([later, ranAt, expires ? later : ranAt]);
});

test.for([
  ["its machine's clock, if that fits the last lease", 0, 0],
  ["the last lease, if its machine's clock is far off", -HOUR, -HOUR - LEASE_MS],
] as const)("an admin that starts with the database hours back guesses by %s", async ([, trueMs, guessMs]) => {
  const local = new ManualClock();
  const clock = new DatabaseClock(local);
  clock.start(sampleOf(local, -4 * HOUR), lastRanAt(local.now() + trueMs));
  expect([clock.now() - local.now(), clock.mayBeBehind]).toEqual([guessMs, true]);
  await local.advance(SECOND);
  clock.follow(sampleOf(local, trueMs));
  expect([clock.now() - local.now(), clock.mayBeBehind]).toEqual([trueMs, false]);
});
