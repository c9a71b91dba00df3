import { expect, test } from "vitest";
import { readCounter } from "../../sql/import/target.js";
import { PARTITIONS } from "../../sql/tables/cluster.js";
import { hasDatabase } from "../support/databases.js";
import { range, START, startAdmin } from "./setup.js";

const scheduledAt = "2029-12-30T18:00:00.000Z";

test("a trigger's time reaches its steps, retries and reruns, also after a takeover, and it runs at once", async () => {
  const local = await startAdmin();
  const step = await local.job({ retry: { count: 1 } });
  const flow = await local.job({ workflow: { steps: [{ name: "a", jobId: step.id }] } });
  const { run } = await local.client.job.triggerJob({ id: flow.id, scheduledAt });
  expect(run).toMatchObject({ scheduledAt, dueAt: new Date(START).toISOString() });
  await local.crash();
  await local.resume();
  const executor = await local.executor("a", {
    outcome: ({ attempt }) => (attempt === 1 ? "OUTCOME_FAILED" : "OUTCOME_SUCCEEDED"),
  });
  await local.advance(20);
  await local.client.run.rerunRun({ id: run?.id });
  await local.advance(20);
  expect(executor.started.map(({ scheduledAtMs }) => scheduledAtMs)).toEqual(Array(4).fill(Date.parse(scheduledAt)));
});

test("a trigger for a time ahead runs now, and leaves that time to the schedule", async () => {
  const local = await startAdmin();
  const executor = await local.executor("a");
  const job = await local.job({ schedule: { cron: "10 0 0 * * ?", timeZone: "UTC" } });
  const request = { id: job.id, scheduledAt: "2030-01-01T00:00:10Z", requestId: "one" };
  await local.client.job.triggerJob(request);
  await local.client.job.triggerJob(request);
  await expect(local.client.job.triggerJob({ ...request, scheduledAt })).rejects.toMatchObject({
    code: "ALREADY_EXISTS",
  });
  await local.advance(11);
  expect(executor.started.map(({ at, scheduledAtMs }) => [at - START, scheduledAtMs - START])).toEqual([
    [0, 10_000],
    [10_000, 10_000],
  ]);
  await expect(local.client.job.triggerJob({ id: job.id, scheduledAt: "1969-01-01T00:00:00Z" })).rejects.toThrow(
    "scheduled_at",
  );
});

test("a parameter or script with a NUL, which would be stored in part, is refused", async () => {
  const local = await startAdmin();
  const [job, param] = [await local.job(), "pay\0 nothing"];
  const attempts = [
    () => local.trigger(job, { param }),
    () => local.job({ param }),
    () => local.job({ workflow: { steps: [{ name: "a", jobId: job.id, param }] } }),
    () => local.job({ script: { language: "SCRIPT_LANGUAGE_SHELL", source: param } }),
  ];
  for (const attempt of attempts) await expect(attempt()).rejects.toThrow("text without NUL");
});

test("lone triggers wait for no reservation of ids but the first, and a successor repeats none of them", async () => {
  const local = await startAdmin();
  await local.executor("a");
  const job = await local.job({});
  const trigger = async () => {
    const { run } = await local.client.job.triggerJob({ id: job.id });
    await local.advance(1);
    return { id: run?.id, reserved: await readCounter(local.database, "run") };
  };
  const { reserved } = await trigger();
  for (const id of [2, 3, 4]) expect(await trigger()).toEqual({ id, reserved });
  await local.crash();
  await local.resume();
  await local.advance(10);
  expect((await trigger()).id).toBe(reserved + 1);
});

test("an app's run ids go on rising when it comes back to an admin that has older ones to spare", async ({ skip }) => {
  skip(!hasDatabase("postgres"));
  const local = await startAdmin({}, "postgres");
  let token = "";
  for (const index of range(2, PARTITIONS - 1)) ({ token } = await local.client.app.createApp({ name: `app${index}` }));
  const asApp = (admin: typeof local) => admin.as({ appName: `app${PARTITIONS - 1}`, appToken: token }).job;
  const { job } = await asApp(local).createJob({ spec: { handler: "work" } });
  const trigger = async (admin: typeof local) => (await asApp(admin).triggerJob({ id: job?.id })).run?.id as number;
  const first = await trigger(local);
  const other = await local.join();
  await local.clock.advance(5000, () => local.settle().then(() => other.settle()));
  const second = await trigger(other).finally(() => other.stop());
  await local.advance(5);
  expect(second).toBeGreaterThan(first + 1);
  expect(await trigger(local)).toBeGreaterThan(second);
});
