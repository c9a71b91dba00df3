import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createExecutor, type DeclaredSchedule } from "../executor/index.js";
import type { Client } from "../proto/client.js";
import { runPage } from "./support/manual.js";
import {
  type Environment,
  runCli,
  type ServeProcess,
  startServe,
  stopProcesses,
  temporaryFolder,
} from "./support/processes.js";

let serve: ServeProcess;
let client: Client;
let env: Environment;

beforeAll(async () => {
  serve = await startServe();
  ({ client, env } = await serve.login());
});
afterAll(stopProcesses);

const apply = (input: string, ...flags: string[]) => runCli(["apply", "-f", "-", ...flags], { env, input });
const count = async (app: string) => (await client.job.listJobs({ app, pageSize: 1, withTotal: true })).total;

function replica(app: string, token: string) {
  const quiet = { handleSignals: false, logger: { info() {}, warn() {} }, dataDir: temporaryFolder() };
  const executor = createExecutor({ admin: serve.grpcAddress, app, token, ...quiet });
  onTestFinished(() => executor.stop());
  return executor;
}

test("the commands of docs/jobs-as-code.md", async () => {
  await client.app.createApp({ name: "billing" });
  const { code, stdout, stderr } = await runPage("docs/jobs-as-code.md", {}, env);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toContain("    + schedule.cron: 0 9 * * MON-FRI\n");
  expect(stdout).toContain("Created 3, updated 0 and deleted 0; 0 unchanged.");
  expect(stdout).toContain("Created 0, updated 0 and deleted 0; 3 unchanged.");
});

test("a file past the message limit applies whole or not at all, and a refusal has its line", {
  timeout: 120_000,
}, async () => {
  await client.app.createApp({ name: "large" });
  const lines = Array.from(
    { length: 2000 },
    (_, n) => `- { key: k${n}, handler: h, param: ${"x".repeat(2500)}, children: k${n + 1} }`,
  );
  const file = `app: large\njobs:\n${lines.join("\n")}\n- key: k2000\n  handler: h\n  retry:\n    Count: `;
  expect(await apply(`${file}5000`)).toMatchObject({
    code: 1,
    stderr: "error: stdin:2006:5: jobs[2000].retry.Count: retry.count must be from 0 to 1000.\n",
  });
  expect(await count("large")).toBe(0);
  expect((await apply(`${file}5`)).stdout).toContain("Created 2001,");
  const { stdout } = await runCli(["export", "--app", "large", "--json"], { env });
  expect(JSON.parse(stdout).jobs).toHaveLength(2001);
});

test("a secret in a parameter reaches neither an export nor a diff, and survives both", async () => {
  await client.app.createApp({ name: "secretive" });
  const param = '{"url":"https://example.com","auth":"hunter2"}';
  const { job } = await client.job.createJob({ app: "secretive", spec: { handler: "http", param } });
  const exported = await runCli(["export", "--app", "secretive"], { env });
  expect(exported.stdout).toContain("keepParam: true");
  const diff = await apply(exported.stdout.replace("keepParam: true", "param: none"), "--dry-run");
  expect(diff.stdout).toContain("~ param:");
  expect(JSON.stringify([exported, diff])).not.toContain("hunter2");
  await apply(`${exported.stdout}    timeout: 1m\n`);
  expect((await client.job.getJob(job!)).job?.spec).toMatchObject({ param, timeout: { seconds: 60 } });
});

test("five replicas that declare the same 100 jobs make 100, and a stop survives a redeploy", async () => {
  const { token } = await client.app.createApp({ name: "fleet" });
  const deploy = (cron: string) =>
    Promise.all(
      Array.from({ length: 5 }, () => {
        const executor = replica("fleet", token);
        for (let n = 0; n < 100; n++)
          executor.handle(`job ${n}`, () => {}, { schedule: { cron, route: "failover", retries: 2 } });
        return executor.start();
      }),
    );
  const jobs = async () => (await client.job.listJobs({ app: "fleet", pageSize: 1000 })).jobs;
  await deploy("0 0 1 1 *");
  await client.job.stopJob((await jobs())[0]!);
  await deploy("0 0 2 1 *");
  const spec = { schedule: { cron: "0 0 2 1 *" }, route: "ROUTE_FAILOVER", retry: { count: 2 } };
  const each = (state: string) => ({ state, spec, version: 2, managedBy: "JOB_MANAGER_CODE" });
  expect(await jobs()).toMatchObject([each("JOB_STATE_STOPPED"), ...Array(99).fill(each("JOB_STATE_STARTED"))]);
});

test("a declared job fires", async () => {
  const executor = replica("ticking", (await client.app.createApp({ name: "ticking" })).token);
  const ran = new Promise((resolve) =>
    executor.handle("tick", ({ param }) => resolve(param), { schedule: { fixedRateMs: 1000, param: "p" } }),
  );
  await executor.start();
  expect(await ran).toBe("p");
});

test("a declared job follows its calendar", async () => {
  const { token } = await client.app.createApp({ name: "resting" });
  const schedule = { cron: "@daily", timeZone: "UTC", calendar: "days-off", startAt: new Date("2090-01-01T00:00:00Z") };
  const declare = () =>
    replica("resting", token)
      .handle("bill", () => {}, { schedule })
      .start();
  await expect(declare()).rejects.toThrow(/"days-off", which does not exist/);
  await client.calendar.createCalendar({ name: "days-off", spec: { excluded: [{ date: "2090-01-01" }] } });
  await declare();
  expect((await client.job.listJobs({ app: "resting" })).jobs).toMatchObject([
    { nextFireAt: "2090-01-02T00:00:00.000Z" },
  ]);
});

test("an execute-only token or a wrong schedule fails the start and stores nothing", async () => {
  const { token } = await client.app.createApp({ name: "strict" });
  const { secret } = await client.app.createAppToken({ app: "strict", token: { scope: "TOKEN_SCOPE_EXECUTE" } });
  const declaring = (token: string, schedule: unknown) =>
    replica("strict", token)
      .handle("fine", () => {}, { schedule: "@daily" })
      .handle("other", () => {}, { schedule: schedule as DeclaredSchedule });
  await expect(declaring(secret, "@daily").start()).rejects.toMatchObject({ reason: "SCHEDULES_NOT_ALLOWED" });
  await expect(declaring(token, "0 25 * * *").start()).rejects.toThrow(/handler "other".*hour/);
  expect(() => declaring(token, { cron: undefined })).toThrow(/one of cron/);
  expect(() => declaring(token, { cron: "@daily", timezone: "UTC" })).toThrow(/"timezone"/);
  expect(() => declaring(token, { cron: "@daily", route: "nearest" })).toThrow(/one of first, last/);
  expect(await count("strict")).toBe(0);
});
