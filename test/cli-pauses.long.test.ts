import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import type { Client } from "../proto/client.js";
import {
  type Environment,
  runCli,
  startExecutor,
  startServe,
  stopProcesses,
  temporaryFolder,
} from "./support/processes.js";

vi.setConfig({ testTimeout: 120_000 });

const data = temporaryFolder();
let client: Client;
let env: Environment;

beforeAll(async () => {
  const serve = await startServe({ args: ["--data", data, "--time-zone", "UTC"] });
  ({ client, env } = await serve.login());
  const { token } = await client.app.createApp({ name: "billing" });
  await startExecutor({
    admin: serve.grpcAddress,
    app: "billing",
    token,
    name: "worker-1",
    dataDir: temporaryFolder(),
  });
});
afterAll(stopProcesses);

async function cli(line: string, code = 0, input = ""): Promise<string> {
  const words = line.match(/"[^"]*"|\S+/g)!.map((word) => word.replaceAll('"', ""));
  const outcome = await runCli(words, { env, input });
  expect(outcome.code, outcome.stdout + outcome.stderr).toBe(code);
  return outcome.stdout + outcome.stderr;
}

test("the page's file is applied and exported, and its job is paused and resumed", async () => {
  const [, file] = /```yaml\n(.*?)```/s.exec(readFileSync("docs/pauses.md", "utf8"))!;
  expect(await cli("apply -f -", 0, file!.replaceAll("2030", "2099"))).toContain("+ pause bank-upgrade: invoices from");
  expect(await cli('pause job billing/invoices --reason "The bank is down" --times run --for 1h')).toContain(
    "afterwards",
  );
  const { stdout: exported } = await runCli(["export", "--app", "billing"], { env });
  expect(await cli("apply -f - --prune --dry-run --exit-code", 0, exported)).toContain("1 unchanged. Nothing");
  expect(await cli("pause list")).toMatch(/ahead .*bank-upgrade.*\n.*in effect .*The bank is down/);
  expect(await cli("resume app billing", 1)).toContain("The bank is down");
  expect(await cli("resume job billing/invoices")).toContain("What has waited now runs");
});

test("a filter names the jobs that it changes, and an empty one changes none", async () => {
  for (const key of ["export-a", "export-b"])
    await client.job.createJob({ app: "billing", spec: { key, handler: "echo", schedule: { cron: "* * * * * ?" } } });
  expect(await cli('job start --search ""', 2)).toContain("--search is empty");
  expect(await cli("job start", 2)).toContain("--all");
  expect(await cli("job start --app billing")).toMatch(/export-a.*\n.*export-b.*\nStarted 2 jobs; 1 more matched/);
  expect(await cli("job stop --search export-b")).toContain("Stopped 1 job.");
  expect(await cli("job trigger --search export")).toContain("Triggered 2 jobs.");
});

test("a filter over hundreds of jobs tells of each once, in order", async () => {
  await client.app.createApp({ name: "crowd" });
  const keys = Array.from({ length: 250 }, (_, n) => `crowd-${n}`);
  for (const key of keys)
    await client.job.createJob({ app: "crowd", spec: { key, handler: "echo", schedule: { cron: "0 3 1 1 *" } } });
  const told = await cli("job start --app crowd");
  expect(told.match(/crowd-\d+/g)).toEqual(keys);
  expect(told).toContain("Started 250 jobs.");
  expect(await cli("job start --app crowd")).toContain("Started 0 jobs; 250 more matched");
});

test("an executor is drained and resumed", async () => {
  const isDrained = async () => (await client.executor.listExecutors({ app: "billing" })).executors[0]?.drained;
  await cli("app drain billing worker-1");
  expect(await isDrained()).toBe(true);
  await cli("app undrain billing worker-1");
  expect(await isDrained()).toBe(false);
});

test("a backup that is started paused waits for a choice", async () => {
  const copy = join(temporaryFolder(), "monday");
  await cli(`backup ${copy} --data ${data}`);
  const restored = await startServe({ args: ["--data", copy, "--paused"] });
  ({ client, env } = await restored.login());
  const waiting = async () => (await client.run.listRuns({ waitingFor: "RUN_REASON_PAUSED" })).runs;
  await vi.waitUntil(async () => (await waiting()).length > 0, { timeout: 30_000 });
  expect(await cli("doctor", 1)).toMatch(/PROBLEM +pauses: 1 pause in effect and 1 ahead/);
  expect(await cli("resume cluster", 2)).toContain("--times skip");
  const [first] = await waiting();
  await cli("resume cluster --times skip");
  await expect
    .poll(async () => (await client.run.getRun({ id: first!.id })).run, { timeout: 30_000 })
    .toMatchObject({ state: "RUN_STATE_SKIPPED", reason: "RUN_REASON_PAUSED" });
});
