import { setTimeout } from "node:timers/promises";
import type { Handler } from "../../executor/index.js";
import type { Client } from "../../proto/client.js";
import { TickwheelError } from "../../proto/errors.js";
import { BlockStrategy, JobSpec, Route, Step } from "../../proto/gen/tickwheel/v1/job.js";
import { SECOND, toDuration } from "../../proto/time.js";

export const DEMO_APP = "demo";
const TOKEN_NAME = "sample executors";

export const sampleHandlers: Record<string, Handler> = {
  hello({ param, log }) {
    log.info(`Greeting ${param}`);
    return `Hello, ${param}!`;
  },
  invoices({ shard, log }) {
    const customers = [1, 2, 3, 4, 5, 6].filter((customer) => customer % shard.total === shard.index);
    for (const customer of customers) log.info({ customer }, "invoice sent");
    return `billed customers ${customers.join(", ")}`;
  },
  flaky({ attempt }) {
    if (attempt === 1) throw new Error("failing on purpose, to show a retry");
    return "the retry worked";
  },
  async countdown({ log, signal }) {
    for (let left = 5; left > 0; left--) {
      log.info(`${left}…`);
      await setTimeout(SECOND, undefined, { signal });
    }
    return "lift-off";
  },
};

const sampleJobs = [
  JobSpec.create({ key: "hello", handler: "hello", param: "world", schedule: { cron: "*/2 * * * * ?" } }),
  JobSpec.create({
    key: "invoices",
    handler: "invoices",
    schedule: { fixedRate: toDuration(10 * SECOND) },
    route: Route.SHARDING_BROADCAST,
  }),
  JobSpec.create({
    key: "flaky",
    handler: "flaky",
    schedule: { fixedDelay: toDuration(15 * SECOND) },
    retry: { count: 1, delay: toDuration(SECOND) },
  }),
  JobSpec.create({ key: "countdown", handler: "countdown", blockStrategy: BlockStrategy.PARALLEL }),
];

/** Two branches that part and join, made of the jobs above. */
function sampleWorkflow(jobIds: Map<string, number | undefined>): JobSpec {
  const step = (name: string, key: string, parents: string[], param?: string): Step =>
    Step.create({
      name,
      jobId: jobIds.get(key),
      after: parents.map((parent) => ({ step: parent })),
      param,
    });
  const steps = [
    step("open", "hello", [], "month end"),
    step("bill", "invoices", ["open"]),
    step("wait", "countdown", ["open"]),
    step("close", "hello", ["bill", "wait"], "new month"),
  ];
  return JobSpec.create({ key: "month-end", workflow: { steps }, schedule: { fixedRate: toDuration(30 * SECOND) } });
}

/** Lets through what an earlier demo in the same folder has made. */
function unlessExisting(error: unknown): void {
  if (!(error instanceof TickwheelError && error.code === "ALREADY_EXISTS")) throw error;
}

/** Makes the app if need be, and gives a new token for its executors. */
export async function prepareApp(client: Client): Promise<string> {
  const token = { name: TOKEN_NAME };
  const made = await client.app.createApp({ name: DEMO_APP, spec: { title: "Samples" }, token }).catch(unlessExisting);
  if (made) return made.token;
  for (const { id, name } of (await client.app.listAppTokens({ app: DEMO_APP })).tokens) {
    if (name === TOKEN_NAME) await client.app.revokeAppToken({ app: DEMO_APP, id });
  }
  return (await client.app.createAppToken({ app: DEMO_APP, token })).secret;
}

export async function createSampleJobs(client: Client): Promise<void> {
  const create = (spec: JobSpec): Promise<unknown> =>
    client.job.createJob({ app: DEMO_APP, spec, start: Boolean(spec.schedule) }).catch(unlessExisting);
  const jobIds = new Map<string, number | undefined>();
  for (const spec of sampleJobs) {
    await create(spec);
    jobIds.set(spec.key, (await client.job.listJobs({ app: DEMO_APP, key: spec.key })).jobs[0]?.id);
  }
  await create(sampleWorkflow(jobIds));
}
