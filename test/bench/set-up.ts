import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Client } from "../../proto/client.js";
import { blockStrategyFromJSON, type Route } from "../../proto/gen/tickwheel/v1/job.js";
import { DAY, SECOND, toTimestamp } from "../../proto/time.js";
import type { TlsFiles } from "../../proto/tls.js";
import { openDatabase } from "../../sql/database.js";
import { runCli, temporaryFolder } from "../support/processes.js";
import { type Contender, TALLY_HANDLER } from "./counters.js";
import { storeHistory } from "./history.js";
import type { Site } from "./site.js";
import { storeJobs, variedJob } from "./stored-jobs.js";

export interface ScheduleOptions {
  jobs: number;
  seconds: number;
  every: number;
  admins: number;
  apps: number;
  executors: number;
  handler: "plain" | "logging" | "failing" | "slow";
  /** In place of the benchmark's own executors. */
  sdk?: Contender;
  hold: number;
  route: string;
  shards: number;
  labels?: boolean;
  calendar?: boolean;
  block: string;
  retries: number;
  storedJobs: number;
  storedRuns: number;
  children?: boolean;
  alarms?: boolean;
  mtls?: boolean;
  forwarded?: boolean;
  restart?: boolean;
  retention?: string;
  profile?: string;
}

const CALENDAR = "holidays";

/** Of an app's executor or job with this number. Each executor has a zone of its own. */
export function labelsOf({ labels, executors }: ScheduleOptions, n: number): string[] {
  return labels ? ["pool=bench", `zone=${n % executors}`] : [];
}

/** Every tenth day from next week on, so that no time of the benchmark is dropped. */
export async function createCalendar(client: Client): Promise<void> {
  const excluded = Array.from({ length: 365 }, (_, n) => ({
    date: new Date(Date.now() + (7 + 10 * n) * DAY).toISOString().slice(0, 10),
  }));
  await client.calendar.createCalendar({ name: CALENDAR, spec: { excluded } });
}

/** Gives the first scheduled time, which leaves room for the processes to start. */
export async function storeSchedule(
  site: Site,
  options: ScheduleOptions,
  route: Route,
  slots: number,
): Promise<number> {
  const { jobs, apps, every } = options;
  const database = await openDatabase(site);
  await storeJobs(database, options.storedJobs, apps, variedJob);
  await storeHistory(database, options.storedRuns, apps);
  const firstChild = options.children && (await storeJobs(database, jobs, apps, () => ({ handler: "child" })));
  const lead = ((options.sdk ? 9 : 4) + 5 * options.admins) * SECOND + jobs / 10 + options.executors * apps * 10;
  const start = Math.ceil((Date.now() + lead) / (every * SECOND)) * every * SECOND;
  const endAt = toTimestamp(start + (slots - 1) * every * SECOND);
  const calendar = options.calendar ? CALENDAR : "";
  await storeJobs(database, jobs, apps, (n) => ({
    handler: options.sdk ? TALLY_HANDLER : options.handler,
    param: String(n),
    schedule: { cron: `0/${every} * * * * ?`, startAt: toTimestamp(start), endAt, calendar },
    route,
    shards: options.shards,
    labels: labelsOf(options, Math.floor(n / apps)),
    blockStrategy: blockStrategyFromJSON(`BLOCK_STRATEGY_${options.block.toUpperCase()}`),
    retry: { count: options.retries },
    childJobIds: firstChild ? [firstChild + n] : [],
  }));
  await database.close();
  return start;
}

export async function createApps(
  client: Client,
  { apps, alarms }: Pick<ScheduleOptions, "apps" | "alarms">,
): Promise<{ app: string; token: string }[]> {
  if (alarms) {
    const receiver = createServer((request, response) => request.resume().on("end", () => response.end()));
    await once(receiver.listen(0, "127.0.0.1").unref(), "listening");
    const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`;
    await client.alarm.createAlarmChannel({ name: "ops", spec: { kind: "webhook", url } });
  }
  const created = [];
  for (let n = 0; n < apps; n++) {
    const app = `bench-${n}`;
    created.push({
      app,
      token: (await client.app.createApp({ name: app, spec: { alarmChannels: alarms ? ["ops"] : [] } })).token,
    });
  }
  return created;
}

export async function makeCertificates(): Promise<{ args: string[]; client: TlsFiles }> {
  const folder = temporaryFolder();
  await runCli(["certs", "--dir", folder, "--client", "bench"]);
  const file = (name: string): string => join(folder, name);
  return {
    args: [
      "--tls-cert",
      file("server.crt"),
      "--tls-key",
      file("server.key"),
      "--tls-ca",
      file("ca.crt"),
      "--mtls",
      "required",
    ],
    client: { ca: file("ca.crt"), cert: file("bench.crt"), key: file("bench.key") },
  };
}
