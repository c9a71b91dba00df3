// Workflows and map-reduce as users meet them: a real server, and handlers written with the SDK.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createExecutor, type Executor, mapReduce, runHandler } from "../executor/index.js";
import type { Client } from "../proto/client.js";
import type { Flow } from "../proto/gen/tickwheel/v1/flow.js";
import { startServe, stopProcesses, temporaryFolder } from "./support/processes.js";

const SDK = pathToFileURL(createRequire(import.meta.url).resolve("#built/executor/index.js"));
let client: Client;
let executor: Executor;

function moduleWith(source: string): string {
  const file = join(temporaryFolder(), "handler.mjs");
  writeFileSync(file, source);
  return file;
}

beforeAll(async () => {
  const serve = await startServe();
  ({ client } = await serve.login());
  await client.app.createApp({ name: "billing" });
  const { secret: token } = await client.app.createAppToken({ app: "billing", token: { scope: "TOKEN_SCOPE_MANAGE" } });
  const logger = { info() {}, warn() {} };
  const settings = { dataDir: temporaryFolder(), handleSignals: false, scripts: true, logger };
  const circle: Record<string, unknown> = {};
  circle.self = circle;
  const squares = mapReduce({
    *split({ param }) {
      for (let n = 1; n <= Number(param); n++) yield { n, padding: "x".repeat(500) };
    },
    map: ({ n }, { index, total }) => (index === n - 1 && total >= n ? n * n : 0),
    async reduce(results) {
      let sum = 0;
      for await (const { output } of results) sum += output ?? 0;
      return sum;
    },
  });
  const inThread = `import { mapReduce } from "${SDK}";
    export default mapReduce({
      split: ({ inputs }) => inputs.first,
      map(word) { if (word === "bad") throw new Error("no good"); return word.toUpperCase(); },
      async reduce(results) { const all = []; for await (const one of results) all.push(one.output ?? one.message); return all; },
    });`;
  executor = createExecutor({ admin: serve.grpcAddress, app: "billing", token, ...settings })
    .handle("give", ({ param, setOutput }) => setOutput(param === "circle" ? circle : JSON.parse(param)))
    .handle("echo", ({ inputs, workflowParam }) => JSON.stringify([inputs, workflowParam]))
    .handle("careless", () => circle)
    .handle("squares", squares, { schedule: { manual: true, mapReduce: { concurrency: 500 } } })
    .handleModule("shout", moduleWith(inThread), { isolated: true, maxThreads: 2 });
  await executor.start();
});
afterAll(async () => {
  await executor?.stop();
  await stopProcesses();
});

async function job(spec: object): Promise<number> {
  return (await client.job.createJob({ app: "billing", spec })).job!.id;
}

async function runToEnd(id: number, param?: string): Promise<Flow> {
  const { run } = await client.job.triggerJob({ id, param });
  let last: Flow | undefined;
  for await (const { flow } of client.flow.watchFlow({ runId: run!.id })) last = flow;
  return last as Flow;
}

async function lastMessage({ steps }: Flow): Promise<string> {
  return (await client.run.getRun({ id: steps.at(-1)!.task!.runId })).run!.message;
}

test("a list far larger than one message is mapped and reduced", async () => {
  const { jobs } = await client.job.listJobs({ key: "squares" });
  const { run, progress } = await runToEnd(jobs[0]!.id, "10000");
  expect([run?.output, progress?.succeeded]).toEqual([String((10_000 * 10_001 * 20_001) / 6), 10_000]);
});

test("outputs pass between handlers, threads and scripts, and a returned value is no output", async () => {
  const shell = (source: string) => job({ script: { language: "SCRIPT_LANGUAGE_SHELL", source } });
  const after = (...names: string[]) => names.map((step) => ({ step }));
  const steps = [
    { name: "first", jobId: await job({ handler: "give" }), param: '["a", "bad", "账"]' },
    {
      name: "shout",
      jobId: await job({ handler: "shout", mapReduce: { toleratedFailures: 1 } }),
      after: after("first"),
    },
    {
      name: "big",
      jobId: await shell('printf "\\xef\\xbb\\xbf12345678901234567890\\r\\n" > "$TICKWHEEL_OUTPUT_FILE"'),
    },
    {
      name: "digits",
      jobId: await shell(
        'echo "\\"$(tr -cd 0-9 < "$TICKWHEEL_INPUTS_FILE") $TICKWHEEL_WORKFLOW_PARAM\\"" > "$TICKWHEEL_OUTPUT_FILE"',
      ),
      after: after("big"),
    },
    { name: "careless", jobId: await job({ handler: "careless" }) },
    { name: "echo", jobId: await job({ handler: "echo" }), after: after("shout", "digits", "careless") },
  ];
  expect(JSON.parse(await lastMessage(await runToEnd(await job({ workflow: { steps } }), "March")))).toEqual([
    { shout: ["A", "no good", "账"], digits: "12345678901234567890 March", careless: null },
    "March",
  ]);
});

test("a handler that is misused fails with the cause", async () => {
  const steps = [
    { name: "circle", jobId: await job({ handler: "give" }), param: "circle" },
    {
      name: "large",
      jobId: await job({
        script: { language: "SCRIPT_LANGUAGE_SHELL", source: 'seq 99999 > "$TICKWHEEL_OUTPUT_FILE"' },
      }),
    },
    {
      name: "text",
      jobId: await job({
        script: { language: "SCRIPT_LANGUAGE_SHELL", source: 'echo done > "$TICKWHEEL_OUTPUT_FILE"' },
      }),
    },
    { name: "plain-job", jobId: await job({ handler: "squares" }) },
    { name: "plain-handler", jobId: await job({ handler: "echo", mapReduce: {} }) },
    { name: "no-list", jobId: await job({ handler: "shout", mapReduce: {} }) },
  ];
  const flow = await runToEnd(await job({ workflow: { steps } }));
  expect(flow.steps.map(({ task }) => task?.message)).toEqual(
    [
      "The output is not JSON (Converting circular",
      "The output is more than 65536 bytes",
      "The output is not JSON",
      "its job is not",
      "gave no list of items",
      "split() gave no list",
    ].map((part) => expect.stringContaining(part)),
  );
});

test("runHandler takes inputs and gives the output", async () => {
  const result = await runHandler(({ inputs, setOutput }) => setOutput([inputs.a]), { inputs: { a: 1 } });
  expect(result.output).toEqual([1]);
});
