import { setTimeout } from "node:timers/promises";
import type { Client } from "../../proto/client.js";
import { Route, routeFromJSON } from "../../proto/gen/tickwheel/v1/job.js";
import { Period } from "../../proto/gen/tickwheel/v1/run.js";
import { SECOND, toTimestamp } from "../../proto/time.js";
import { type ServeProcess, startServe, temporaryFolder } from "../support/processes.js";
import { prepareContender, startContender, startOwnCounter } from "./counters.js";
import type { ExecutorPlan } from "./executor.js";
import { timeQueries } from "./history.js";
import { profiled, quantileOfCounts, report, totalUsageOf, type Usage } from "./measure.js";
import { awaitOwners } from "./owners.js";
import {
  createApps,
  createCalendar,
  labelsOf,
  makeCertificates,
  type ScheduleOptions,
  storeSchedule,
} from "./set-up.js";
import type { Site } from "./site.js";

/** Puts a known schedule on real processes, and counts at the executor what starts. False if it was not held. */
export async function benchSchedule(site: Site, options: ScheduleOptions): Promise<boolean> {
  const { jobs, seconds, every, sdk } = options;
  if (sdk) await prepareContender(sdk);
  const tls = options.mtls ? await makeCertificates() : undefined;
  const args = [
    ...(tls?.args ?? []),
    ...(options.retention ? ["--retention", options.retention] : []),
    "--log-level",
    "info",
  ];
  const env = profiled(options.profile, "admin");
  const serve = (...more: string[]): Promise<ServeProcess> =>
    startServe({ database: site, args: [...args, ...more], env });
  let admin = await serve();
  let { client } = await admin.login(tls?.client);
  const apps = await createApps(client, options);
  if (options.calendar) await createCalendar(client);
  await admin.stop();
  const route = routeFromJSON(`ROUTE_${options.route.toUpperCase()}`);
  const slots = Math.ceil(seconds / every);
  const start = await storeSchedule(site, options, route, slots);
  const end = start + (slots - 1) * every * SECOND;
  admin = await serve();
  ({ client } = await admin.login(tls?.client));
  // The first admin keeps the low partitions, and so the first apps.
  const relay = options.forwarded ? await serve() : undefined;
  const peers = await Promise.all(Array.from({ length: options.admins - 1 }, () => serve()));
  const ownerOf = await awaitOwners(client, relay ? 2 : options.admins);

  const shards = options.shards || (route === Route.SHARDING_BROADCAST && !options.labels ? options.executors : 1);
  const executors = apps.flatMap(({ app, token }, index) =>
    Array.from({ length: options.executors }, (_, n) => ({
      admin: relay?.grpcAddress ?? ownerOf(index + 1),
      app,
      token,
      name: `bench-${n}`,
      labels: labelsOf(options, n),
      tls: tls?.client,
      dataDir: temporaryFolder(),
    })),
  );
  const plan: ExecutorPlan = {
    executors,
    start,
    everyMs: every * SECOND,
    slots,
    jobs,
    shards,
    holdMs: options.hold * SECOND,
  };
  const due = jobs * slots * shards;
  const { grpcAddress, httpUrl } = relay ?? admin;
  const counter = sdk
    ? await startContender(sdk, { grpcAddress, httpUrl, client }, apps[0] as (typeof apps)[0], due)
    : await startOwnCounter(plan, options.profile);

  if (Date.now() > start - 5 * SECOND)
    console.error("Setting up ran into the pre-read, so the first runs may be late.");

  await setTimeout(start - 6 * SECOND - Date.now());
  const usage = (): Usage[] =>
    [
      [admin, ...peers].map(({ process }) => process.pid),
      [site.serverPid],
      [counter.child.process.pid],
      ...(relay ? [[relay.process.pid]] : []),
    ].map(totalUsageOf);
  const before = usage();
  if (options.restart) {
    await setTimeout((start + end) / 2 - Date.now());
    await admin.stop();
    admin = await serve("--grpc-port", admin.grpcAddress.split(":").at(-1) as string);
    ({ client } = await admin.login(tls?.client));
  }
  const queries = options.storedRuns
    ? await setTimeout((start + end) / 2 - Date.now()).then(() => timeQueries(client))
    : {};
  await setTimeout(end - Date.now());
  const during = usage();
  const stored = await awaitResults(
    client,
    start,
    due * (options.children ? 2 : 1),
    options.retries ? 6 : options.hold,
  );
  const after = usage();

  const tally = await counter.finish();
  const runs = tally.started + tally.others;
  const each = (value: (index: number) => number): string =>
    ["admin", "database", "executor", "relay"]
      .flatMap((name, index) => (after[index] && !Number.isNaN(value(index)) ? `${name} ${value(index)}` : []))
      .join(", ");
  const late = (share: number): number => quantileOfCounts(tally.lateness, share);
  await Promise.all([admin, relay, ...peers].map((each) => each?.stop()));
  report({
    "runs due": `${due} (${jobs * shards} every ${every} s for ${seconds} s)`,
    started: tally.started + (tally.others ? `, and ${tally.others} retries, children and stored jobs` : ""),
    missing: due - tally.started,
    repeated: tally.repeated,
    "results stored": Object.entries(stored)
      .filter(([, count]) => count)
      .map(([name, count]) => `${count} ${name}`)
      .join(", "),
    "lateness, ms": `p50 ${late(0.5)}, p99 ${late(0.99)}, max ${late(1)}`,
    "started a second": Math.round((tally.started * SECOND) / (end - start + Math.max(every * SECOND, late(1)))),
    "CPU per run, µs": options.restart
      ? "-"
      : each((index) => Math.round((((after[index]?.cpuMs ?? 0) - (before[index]?.cpuMs ?? 0)) * 10_000) / runs) / 10),
    "memory, MB": each((index) => during[index]?.rssMb as number),
    "peak memory, MB": each((index) => after[index]?.peakRssMb as number),
    "bytes per run": options.retention
      ? "-"
      : `${Math.round((await site.storedBytes()) / (runs + options.storedRuns))}, with the jobs`,
    ...queries,
  });
  for (const line of admin.output
    .split("\n")
    .filter((text) => /"level":("?(warn|error)|[45]0)/.test(text))
    .slice(0, 5))
    console.error(line);
  const allStored = stored.succeeded + stored.failed >= runs - options.storedJobs;
  return tally.started === due && !tally.repeated && allStored && late(0.99) < SECOND;
}

const ENDINGS = ["succeeded", "failed", "timedOut", "cancelled", "skipped", "lost", "missed"] as const;
type Stored = Record<(typeof ENDINGS)[number], number>;

/** Waits until `expected` runs have ended, or no more do. `graceSeconds` is for runs that come after those. */
async function awaitResults(client: Client, start: number, expected: number, graceSeconds: number): Promise<Stored> {
  await setTimeout((graceSeconds + 1) * SECOND);
  for (let last = -1, unchanged = 0; ; await setTimeout(SECOND)) {
    const { counts } = await client.run.getRunCounts({
      period: Period.MINUTE,
      since: toTimestamp(start - (start % 60_000)),
    });
    const stored = Object.fromEntries(
      ENDINGS.map((name) => [name, counts.reduce((sum, count) => sum + count[name], 0)]),
    ) as Stored;
    const total = Object.values(stored).reduce((sum, count) => sum + count);
    unchanged = total === last ? unchanged + 1 : 0;
    if (total >= expected || unchanged === 10) return stored;
    last = total;
  }
}
