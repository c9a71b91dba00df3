import { expect, test } from "vitest";
import { ManualClock } from "../../../test/support/manual-clock.js";
import { StartsFirst } from "./starts-first.js";

test.for([
  ["is overloaded", 1000, 10],
  ["has a slow executor", 100, 100],
] as const)("an app that %s catches up at its own pace, and holds up no other", async ([, taken, expected]) => {
  const clock = new ManualClock();
  const startsFirst = new StartsFirst(clock);
  const [busy, other] = [{ id: 1 }, { id: 2 }];
  const turnsInASecond = async (isBackedUp: boolean) => {
    const turns = [0, 0];
    for (let step = 0; step < 100; step++) {
      if (isBackedUp) startsFirst.noteBackedUp(busy, taken);
      for (const [index, app] of [busy, other].entries()) turns[index]! += Number(startsFirst.takeTurnToCatchUp(app));
      await clock.advance(10);
    }
    return turns;
  };
  await turnsInASecond(true);
  expect(await turnsInASecond(true)).toEqual([expected, 100]);
  await clock.advance(150);
  expect(await turnsInASecond(false)).toEqual([100, 100]);
});

test.for([
  ["never", 0, 0],
  ["for a moment", 100, 250],
  ["for good", 1000, 500],
] as const)("callbacks give way to their own app's runs, which are backed up %s", async ([, backedUpMs, expected]) => {
  const clock = new ManualClock();
  const startsFirst = new StartsFirst(clock);
  const [busy, other] = [{ id: 1 }, { id: 2 }];
  const began = clock.monotonic();
  if (backedUpMs) startsFirst.noteBackedUp(busy, 300);
  const waits: number[] = [];
  for (const [index, app] of [busy, other].entries())
    void startsFirst.holdCallback(app, async () => void waits.splice(index, 0, clock.monotonic() - began));
  for (let elapsed = 0; elapsed < 1000; elapsed += 10) {
    if (elapsed < backedUpMs) startsFirst.noteBackedUp(busy, 300);
    await clock.advance(10);
  }
  expect(waits).toEqual([expected, 0]);
});

test("callbacks that are let go are stored at once, and only once", async () => {
  const clock = new ManualClock();
  const [startsFirst, app] = [new StartsFirst(clock), { id: 1 }];
  let stores = 0;
  startsFirst.noteBackedUp(app, 300);
  const held = startsFirst.holdCallback(app, async () => void stores++);
  expect(stores).toBe(0);
  startsFirst.letCallbacksGo();
  expect(stores).toBe(1);
  await held;
  await clock.advance(1000);
  expect(stores).toBe(1);
});
