import fc from "fast-check";
import { expect, test } from "vitest";
import { Acknowledgement } from "./gen/tickwheel/v1/session.js";
import { Trigger } from "./gen/tickwheel/v1/work.js";
import { decode, encode } from "./wire.js";

const nearPowers = fc
  .tuple(fc.integer({ min: 0, max: 52 }), fc.integer({ min: -2, max: 2 }))
  .map(([power, offset]) => 2 ** power + offset);
const int64 = fc.oneof(nearPowers, fc.maxSafeInteger(), fc.integer({ min: 0, max: 2 ** 49 }));

test("64-bit numbers get the library's own bytes, and come back", () => {
  fc.assert(
    fc.property(fc.array(int64), (runIds) => {
      const bytes = encode(Acknowledgement, { runIds });
      expect([...bytes]).toEqual([...Acknowledgement.encode({ runIds }).finish()]);
      expect(decode(Acknowledgement, bytes)).toEqual({ runIds });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("a number that is cut off, too large or no integer is refused", () => {
  const bytes = encode(Trigger, Trigger.create({ runId: 2 ** 40 }));
  expect(() => decode(Trigger, bytes.subarray(0, -1))).toThrow("premature EOF");
  expect(() => decode(Trigger, encode(Trigger, Trigger.create({ runId: 2 ** 60 })))).toThrow("MAX_SAFE_INTEGER");
  expect(() => encode(Trigger, Trigger.create({ runId: 1.5 }))).toThrow("not an integer");
});

test("text keeps a byte-order mark", () => {
  const trigger = Trigger.create({ param: "\uFEFFid,amount" });
  expect(decode(Trigger, encode(Trigger, trigger)).param).toBe(trigger.param);
});
