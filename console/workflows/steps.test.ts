import fc from "fast-check";
import { expect, test } from "vitest";
import type { Step } from "../../proto/gen/tickwheel/v1/job.js";
import { BOX, type Ends, place } from "../graph/layout.js";
import { cycleThrough, freeName, isStepName, removeStep, renameStep, setEdge } from "./steps.js";

const bare = (...names: string[]): Step[] => names.map((name) => ({ name, jobId: 1, after: [] }));
const connect = (steps: Step[], ...edges: string[]) =>
  edges.reduce((all, [parent, child]) => setEdge(all, parent!, child!, "CONDITION_SUCCESS"), steps);
const edgesOf = (steps: Step[]) => steps.flatMap(({ name, after }) => after.map(({ step }) => step + name));

test("a cycle is named along its shortest way", () => {
  const steps = connect(bare(..."abcd"), "ab", "bc", "cd", "bd");
  expect(cycleThrough(steps, "d", "a")).toEqual([..."dabd"]);
  expect(cycleThrough(steps, "a", "a")).toEqual([..."aa"]);
  expect(cycleThrough(steps, "a", "d")).toBeUndefined();
});

test("edges follow a step that is renamed or removed", () => {
  const steps = connect(bare(..."abc"), "ab", "bc", "ac");
  expect(edgesOf(renameStep(steps, "b", "x"))).toEqual(["ax", "xc", "ac"]);
  expect(edgesOf(removeStep(steps, "b"))).toEqual(["ac"]);
});

test("any job gives a new step a name that is valid and free", () => {
  expect(freeName(bare("bill"), ["", "对账", "bill"])).toBe("bill-2");
  fc.assert(
    fc.property(fc.string({ unit: "grapheme", maxLength: 100 }), (hint) => {
      const first = freeName([], [hint]);
      const second = freeName(bare(first), [hint]);
      return isStepName(first) && isStepName(second) && first !== second;
    }),
    { seed: 1 },
  );
});

test("whatever the editor lets through is drawn downwards, with no box on another", () => {
  const names = [..."0123456789"];
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.constantFrom(...names), fc.constantFrom(...names)), { maxLength: 40 }),
      (tries) => {
        let steps = bare(...names);
        for (const [from, to] of tries) if (!cycleThrough(steps, from, to)) steps = connect(steps, from + to);
        const lines = edgesOf(steps).map((edge) => [...edge].map(Number) as Ends);
        const { corners } = place(names.length, lines);
        for (const [from, to] of lines) expect(corners[to]!.y).toBeGreaterThan(corners[from]!.y + BOX.height);
        for (const a of corners) {
          expect(corners.filter((b) => a.y === b.y && Math.abs(a.x - b.x) < BOX.width)).toHaveLength(1);
        }
      },
    ),
    { seed: 1, numRuns: 30 },
  );
});

test("a long chain whose every step leads to one handler is laid out without bending every line", () => {
  const lines = Array.from({ length: 298 }, (_, index): Ends[] => [
    [index, index + 1],
    [index, 299],
  ]).flat();
  const { corners, bends } = place(300, [...lines, [298, 299]]);
  expect(new Set(corners.map(({ y }) => y)).size).toBe(300);
  expect(bends.flat().length).toBeLessThan(3000);
});
