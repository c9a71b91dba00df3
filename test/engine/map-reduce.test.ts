import { describe, expect, test } from "vitest";
import { Route } from "../../proto/gen/tickwheel/v1/job.js";
import { Outcome, Stage, type Trigger } from "../../proto/gen/tickwheel/v1/work.js";
import { DATABASE_KINDS, hasDatabase } from "../support/databases.js";
import type { LocalAdmin } from "../support/local-admin.js";
import type { PuppetExecutor } from "../support/puppet-executor.js";
import { flowOf, flowRows, step } from "./flow-setup.js";
import { range, SLOW, seconds, startAdmin } from "./setup.js";

const { FAILED, SUCCEEDED } = Outcome;
const itemsAtOnce = (outcome: (item: string) => Outcome = () => SUCCEEDED) => ({
  outcome: ({ mapReduce }: Trigger) => (mapReduce?.stage === Stage.MAP ? outcome(mapReduce.item) : undefined),
  output: ({ mapReduce }: Trigger) => `[${mapReduce?.item}]`,
});
const inStage = (executor: PuppetExecutor, stage: Stage) =>
  executor.started.filter((run) => run.mapReduce?.stage === stage);
const items = (executor: PuppetExecutor) => inStage(executor, Stage.MAP).map((run) => run.mapReduce?.item);

async function split(local: LocalAdmin, executor: PuppetExecutor, list: unknown[]): Promise<void> {
  const { runId } = inStage(executor, Stage.SPLIT).at(-1)!;
  await local.asApp.flow.addItems({ runId, items: list.map((item) => JSON.stringify(item)) });
  executor.finish(runId, SUCCEEDED, { itemCount: list.length });
  await local.settle();
}

/** Gives the pages that the last run read. */
async function reduce(local: LocalAdmin, executor: PuppetExecutor, output?: string): Promise<string[][]> {
  const { runId } = inStage(executor, Stage.REDUCE).at(-1)!;
  const pages = [];
  for (let pageToken = ""; pageToken || !pages.length; ) {
    const page = await local.asApp.flow.readOutputs({ runId, pageToken });
    pages.push(page.tasks.map((task) => task.output || task.state));
    pageToken = page.nextPageToken;
  }
  executor.finish(runId, SUCCEEDED, { output });
  await local.settle();
  return pages;
}

describe.each(DATABASE_KINDS)("on %s", (kind) => {
  test.skipIf(!hasDatabase(kind))("each item runs once, and the last run reads their outputs in pages", async () => {
    const local = await startAdmin({}, kind);
    const executor = await local.executor("a", itemsAtOnce());
    const child = await local.job({ handler: "other" });
    const run = await local.trigger(await local.job({ mapReduce: { concurrency: 400 }, childJobIds: [child.id] }), {
      param: "p",
    });
    await split(local, executor, range(1, 2100));
    expect(items(executor)).toEqual(range(1, 2100).map(String));
    expect(executor.started[5]).toMatchObject({ param: "p", mapReduce: { index: 4, total: 2100 } });
    expect(await local.runs(child)).toHaveLength(0);
    const pages = await reduce(local, executor, '"sum"');
    expect([pages.map((page) => page.length), pages.flat()]).toEqual([
      [1000, 1000, 100],
      range(1, 2100).map((n) => `[${n}]`),
    ]);
    expect(await flowOf(local, run)).toMatchObject({
      run: { state: "RUN_STATE_SUCCEEDED", output: '"sum"' },
      progress: { total: 2100, succeeded: 2100, running: 0 },
      reduce: { state: "TASK_STATE_SUCCEEDED" },
    });
    expect(await local.runs(child)).toHaveLength(1);
    await local.client.run.purgeRuns({ before: "2100-01-01T00:00:00Z" });
    expect(await flowRows(local)).toEqual([0, 0, 0]);
  });
});

test("the limit holds across a restart, items of a serial job overlap, and its next firing waits for the whole", async () => {
  const local = await startAdmin();
  const executor = await local.executor("a", SLOW);
  const job = await local.job({ mapReduce: { concurrency: 3 } });
  const run = await local.trigger(job);
  await local.trigger(job);
  await split(local, executor, range(1, 7));
  await local.crash();
  await local.resume();
  await local.advance(1);
  for (const count of [3, 3, 1]) {
    expect([executor.running.size, (await flowOf(local, run)).progress?.running]).toEqual([count, count]);
    executor.finishAll();
    await local.settle();
  }
  expect([items(executor), inStage(executor, Stage.SPLIT).length]).toEqual([range(1, 7).map(String), 1]);
  await reduce(local, executor);
  expect(inStage(executor, Stage.SPLIT)).toHaveLength(2);
});

test("a list counts only whole, and only that of the attempt that succeeded", async () => {
  const local = await startAdmin();
  const executor = await local.executor("a", itemsAtOnce());
  const job = await local.job({ mapReduce: {}, retry: { count: 3, delay: seconds(0) } });
  await local.trigger(job);
  const latest = () => executor.started.at(-1)!.runId;
  const add = (runId: number, offset: number, ...list: string[]) =>
    local.asApp.flow.addItems({ runId, offset, items: list });
  const first = latest();
  await add(first, 0, "1", "2", "3", "4");
  await expect(add(first, 5, "6")).rejects.toThrow("offset must be from 0 to 4");
  await expect(add(first, 4, "{")).rejects.toThrow('items.4 "{" is not JSON');
  await expect(local.asApp.flow.readOutputs({ runId: first })).rejects.toMatchObject({ reason: "RUN_NOT_IN_STAGE" });
  for (const itemCount of [5, undefined]) {
    executor.finish(latest(), SUCCEEDED, { itemCount });
    await local.settle();
  }
  await expect(add(first, 0, "9")).rejects.toMatchObject({ reason: "RUN_NOT_IN_STAGE" });
  await add(latest(), 0, "7");
  await local.crash();
  await local.resume();
  await add(latest(), 0, "7");
  await add(latest(), 1, "8");
  await local.advance(1);
  executor.finish(latest(), SUCCEEDED, { itemCount: 2 });
  await local.settle();
  expect(await reduce(local, executor)).toEqual([["[7]", "[8]"]]);
  expect((await local.runs(job)).flatMap(({ message }) => message || [])).toEqual([
    "The run's result says that it has 5 items, but it added 4.",
    expect.stringContaining("gave no list of items"),
  ]);
});

test("items are retried; failures fail the whole with one alarm, and a resume runs only those", async () => {
  const local = await startAdmin();
  let broken = ["2", "4"];
  const executor = await local.executor(
    "a",
    itemsAtOnce((item) => (broken.includes(item) ? FAILED : SUCCEEDED)),
  );
  const job = await local.job({ mapReduce: { toleratedFailures: 1 }, retry: { count: 1, delay: seconds(0) } });
  const run = await local.trigger(job);
  await split(local, executor, range(1, 5));
  expect(await flowOf(local, run)).toMatchObject({
    run: { state: "RUN_STATE_FAILED", attempt: 1, message: "2 of 5 items failed." },
    reduce: { state: "TASK_STATE_PENDING" },
  });
  expect(await local.database.db.selectFrom("alarm").select("run_id").execute()).toEqual([{ run_id: run.id }]);
  const { tasks } = await local.client.flow.listTasks({ runId: run.id, states: ["TASK_STATE_FAILED"] });
  expect(tasks).toMatchObject([{ item: "2" }, { item: "4" }]);
  await expect(local.client.run.rerunRun({ id: tasks[0]!.runId })).rejects.toMatchObject({ reason: "RESUME_INSTEAD" });

  broken = ["4"];
  await local.client.flow.resumeFlow({ runId: run.id });
  await local.settle();
  expect(items(executor).join()).toBe("1,2,3,4,5,2,4,2,4,4");
  expect(await reduce(local, executor)).toEqual([["[1]", "[2]", "[3]", "TASK_STATE_FAILED", "[5]"]]);
  expect(await flowOf(local, run)).toMatchObject({
    run: { state: "RUN_STATE_SUCCEEDED" },
    progress: { succeeded: 4, failed: 1 },
  });
});

test("as a step it gets inputs and gives an output, an empty list is reduced, and a cancel reaches its items", async () => {
  const local = await startAdmin();
  const executor = await local.executor("a", {
    outcome: (run) => (run.mapReduce ? undefined : SUCCEEDED),
    output: () => "1",
  });
  const [plain, spread] = [await local.job(), await local.job({ mapReduce: { concurrency: 2 } })];
  const flow = await local.job({
    workflow: { steps: [step("a", plain), step("m", spread, "a"), step("z", plain, "m")] },
  });
  await local.trigger(flow);
  await split(local, executor, []);
  expect(await reduce(local, executor, "42")).toEqual([[]]);
  expect(executor.started.map(({ inputs }) => inputs)).toEqual(["{}", '{"a":1}', '{"a":1}', '{"m":42}']);

  const run = await local.trigger(flow);
  await split(local, executor, range(1, 9));
  expect((await local.client.run.killRun(run)).run?.state).toBe("RUN_STATE_CANCELLED");
  expect([items(executor), executor.killed.length]).toEqual([["1", "2"], 2]);
});

test("items wait for room on a full executor past max_lateness, and large ones come in short pages", async () => {
  const local = await startAdmin();
  const executor = await local.executor("a", { ...SLOW, capacity: 30 });
  const run = await local.trigger(await local.job({ mapReduce: {}, maxLateness: seconds(2) }));
  await split(
    local,
    executor,
    range(1, 40).map(() => "账".repeat(21_000)),
  );
  await local.advance(5);
  for (const _ of [1, 2]) {
    for (const runId of [...executor.running.keys()])
      executor.finish(runId, SUCCEEDED, { output: `"${"账".repeat(21_000)}"` });
    await local.settle();
  }
  expect((await flowOf(local, run)).progress).toMatchObject({ succeeded: 40, failed: 0 });
  expect((await reduce(local, executor)).map((page) => page.length)).toEqual([24, 16]);
});

test("what cannot go with map-reduce is refused", async () => {
  const local = await startAdmin();
  for (const spec of [{ shards: 2 }, { route: Route.SHARDING_BROADCAST }, { route: Route.BUSYOVER }]) {
    const refusal = { reason: "MAP_REDUCE_CONFLICT", params: { field: Object.keys(spec)[0] } };
    await expect(local.job({ mapReduce: {}, ...spec })).rejects.toMatchObject(refusal);
  }
});
