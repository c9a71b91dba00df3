import { setTimeout } from "node:timers/promises";
import { pino } from "pino";
import { Pool } from "undici";
import { createExecutor } from "../../executor/index.js";
import type { Client } from "../../proto/client.js";
import { connect } from "../../proto/management.js";
import { SECOND } from "../../proto/time.js";
import { runCli, startServe, temporaryFolder } from "../support/processes.js";
import { callsPerSecond, milliseconds, profiled, quantile, report, usageOf } from "./measure.js";
import type { Site } from "./site.js";

const APP = "bench";

interface CallsOptions {
  calls: number;
  idle: number;
  profile?: string;
}

interface Way {
  create(): Promise<number>;
  trigger(id: number): Promise<unknown>;
}

/** Start-up, and the calls that people and scripts make, through each interface. */
export async function benchCalls(site: Site, { calls, idle, profile }: CallsOptions): Promise<boolean> {
  await (await startServe({ database: site })).stop();
  const startedAt = performance.now();
  const admin = await startServe({ database: site, env: profiled(profile, "admin") });
  const rows: Record<string, unknown> = { "start to ready, ms": Math.round(performance.now() - startedAt) };
  await setTimeout(idle * SECOND);
  rows["idle memory, MB"] = usageOf(admin.process.pid).rssMb;

  const { client, env } = await admin.login();
  const { token, app } = await client.app.createApp({ name: APP });
  const headers = { "xxl-job-appname": APP, "xxl-job-access-token": token };
  const grpc = admin.client(headers);
  const sdk = connect({ admin: admin.grpcAddress, app: APP, token });
  const pool = new Pool(admin.httpUrl, { connections: 64 });
  const post = async (path: string, body: object): Promise<{ job: { id: string }; data: string }> => {
    const response = await pool.request({
      method: "POST",
      path,
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const answer = JSON.parse(await response.body.text());
    if (response.statusCode !== 200 || (answer.code ?? 200) !== 200) throw new Error(JSON.stringify(answer));
    return answer;
  };
  const cron = "0 0 3 1 1 ?";
  const spec = { handler: "plain", schedule: { cron } };
  const legacyJob = {
    jobGroup: app?.id,
    name: "bench",
    author: "bench",
    scheduleType: "CRON",
    scheduleConf: cron,
    glueType: "BEAN",
    executorHandler: "plain",
    executorRouteStrategy: "ROUND",
    misfireStrategy: "DO_NOTHING",
    executorBlockStrategy: "SERIAL_EXECUTION",
  };
  const through = ({ job }: Pick<Client, "job">): Way => ({
    create: async () => (await job.createJob({ spec, start: true })).job?.id as number,
    trigger: (id) => job.triggerJob({ id }),
  });
  const ways: Record<string, Way> = {
    gRPC: through(grpc),
    "SDK client": through(sdk),
    JSON: {
      create: async () => Number((await post("/v1/tickwheel.v1.JobService/CreateJob", { spec, start: true })).job.id),
      trigger: (id) => post("/v1/tickwheel.v1.JobService/TriggerJob", { id }),
    },
    "XXL-JOB REST": {
      create: async () => Number((await post("/api/addJob", legacyJob)).data),
      trigger: (id) => post("/api/triggerJob", { id }),
    },
  };

  let onStart = (): void => {};
  const executor = createExecutor({
    admin: admin.grpcAddress,
    app: APP,
    token,
    dataDir: temporaryFolder(),
    handleSignals: false,
    logger: pino({ level: "error" }),
  });
  executor.handle("plain", () => onStart());
  await executor.start();
  const ids: number[] = [];
  const rate = async (callers: number, work: (n: number) => Promise<unknown>): Promise<string> => {
    const { cpuMs } = usageOf(admin.process.pid);
    const perSecond = await callsPerSecond(calls, callers, work);
    return `${perSecond} (${Math.round(((usageOf(admin.process.pid).cpuMs - cpuMs) * 1000) / calls)} µs of the admin's CPU each)`;
  };
  const timesToStart = async (way: Way, triggers: number, apartMs: number): Promise<string> => {
    const delays: number[] = [];
    for (const id of ids.slice(0, triggers)) {
      const started = new Promise<void>((resolve) => {
        onStart = resolve;
      });
      delays.push(await milliseconds(() => Promise.race([started, way.trigger(id).then(() => started)])));
      await setTimeout(apartMs);
    }
    return `p50 ${quantile(delays, 0.5)}, p99 ${quantile(delays, 0.99)}`;
  };
  for (const [name, way] of Object.entries(ways)) {
    rows[`${name}: jobs created a second, 32 callers`] = await rate(32, async (n) => {
      ids[n] = await way.create();
    });
    rows[`${name}: trigger to start, ms`] = await timesToStart(way, 300, 5);
    rows[`${name}: the same, 0.3 s apart`] = await timesToStart(way, 15, 300);
    rows[`${name}: triggers a second, 64 callers`] = await rate(64, (n) =>
      way.trigger(ids[n % Math.min(1000, calls)] as number),
    );
  }
  for (const command of [
    ["job", "list"],
    ["job", "trigger", String(ids[0])],
  ]) {
    const times: number[] = [];
    while (times.length < 9) times.push(await milliseconds(() => runCli(command, { env })));
    rows[`tickwheel ${command.slice(0, 2).join(" ")}, ms`] = Math.round(quantile(times, 0.5));
  }
  sdk.close();
  await Promise.all([executor.stop(), pool.close()]);
  await admin.stop();
  report(rows);
  return true;
}
