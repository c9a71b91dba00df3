import { expect, test } from "vitest";
import { systemClock } from "../../../admin/base/clock.js";
import { Window } from "./window.js";

test.for([
  [4, 1024],
  [10, 2000],
  [100, 4096],
])("an executor that takes %i runs a millisecond may have %i in doubt, and fewer once it is idle", ([rate, size]) => {
  let now = 0;
  const window = new Window({ ...systemClock, monotonic: () => now });
  for (; now < 1000; now++) for (let run = 0; run < rate!; run++) window.accepted();
  expect(window.size).toBe(size);
  now += 200;
  expect(window.size).toBe(1024);
});
