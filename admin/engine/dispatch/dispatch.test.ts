import { expect, test } from "vitest";
import { BlockStrategy } from "../../../proto/gen/tickwheel/v1/job.js";
import { RunReason, RunState } from "../../../proto/gen/tickwheel/v1/run.js";
import { EngineRig } from "../../../test/support/engine-rig.js";

test("a run that was routed ahead goes out on time with no write, after one beat for its slot", async () => {
  const rig = new EngineRig();
  const { link } = await rig.executor("a");
  const beats: number[] = [];
  link.beat = async () => void beats.push(rig.clock.monotonic());
  for (let count = 0; count < 3; count++) rig.job({ schedule: { cron: "* * * * * ?" } });
  await rig.advance(1);
  expect(beats).toEqual([720]);
  expect(rig.runs.filter(({ phase }) => phase === "sent").map(({ state }) => state)).toEqual(
    Array(3).fill(RunState.SCHEDULED),
  );
});

test("a slot that goes out late needs no second beat, but triggers keep their executor cleared", async () => {
  const rig = new EngineRig();
  const executor = await rig.executor("a");
  const beats: number[] = [];
  executor.link.beat = async () => void beats.push(rig.clock.monotonic());
  rig.job({ schedule: { cron: "* * * * * ?" } });
  await rig.advance(0.9);
  // The event loop is busy meanwhile.
  await rig.clock.advance(200, async () => {});
  await rig.settle();
  expect([executor.link.sent.length, beats]).toEqual([1, [720]]);
  await rig.trigger(rig.job());
  expect([executor.link.sent.length, beats]).toEqual([2, [720, 1100]]);
});

test("nothing goes to an executor until it answers, and runs that are routed late are recorded first", async () => {
  const rig = new EngineRig();
  const run = await rig.trigger(rig.job());
  const { engine } = rig;
  const executor = await rig.executor("a");
  expect([run.phase, run.state]).toEqual(["sent", RunState.RUNNING]);
  await rig.advance(1);
  let answer = () => {};
  executor.link.beat = () => new Promise((resolve) => (answer = resolve));
  const held = await rig.trigger(rig.job());
  expect(held.phase).toBe("queued");
  answer();
  await rig.settle();
  expect(executor.link.sent.map(({ runId }) => engine.runs.get(runId))).toEqual([run, held]);
});

test("a serial job's runs take their turns by due time, and its backlog is capped", async () => {
  const rig = new EngineRig();
  await rig.executor("a");
  const job = rig.job({ maxBacklog: 2 });
  for (let count = 0; count < 4; count++) await rig.trigger(job);
  expect(rig.runs.map(({ phase }) => phase)).toEqual(["sent", "blocked", "blocked", "ended"]);
  expect(rig.runs[3]?.reason).toBe(RunReason.BACKLOG_FULL);
  await rig.finish(rig.runs[0]);
  expect(rig.runs.map(({ phase }) => phase)).toEqual(["ended", "sent", "blocked", "ended"]);
});

test("a run that an executor keeps turning away fails when its wait is over", async () => {
  const rig = new EngineRig();
  const executor = await rig.executor("a");
  const run = await rig.trigger(rig.job({ maxLateness: { seconds: 3 }, blockStrategy: BlockStrategy.PARALLEL }));
  for (let turn = 0; turn < 10; turn++) {
    rig.engine.streamRuns.refused(executor, [run.id], "full");
    await rig.advance(0.5);
  }
  expect([run.state, run.reason]).toEqual([RunState.FAILED, RunReason.NO_EXECUTOR]);
  expect(run.message).toMatch(/a: full$/);
});
