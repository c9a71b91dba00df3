// `npm run chaos -- --help`
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Command, Option } from "commander";
import { MINUTE, SECOND } from "../../proto/time.js";
import { FAULTS, type Fault, type FaultName } from "./faults.js";
import { endings, lateness, tally } from "./figures.js";
import { planFaults } from "./plan.js";
import { Random } from "./random.js";
import { playRound, strike } from "./round.js";
import { OWN_MOUNTS } from "./site/disk.js";
import { SERVERS } from "./site/site.js";
import { LIBFAKETIME } from "./site/wall-clock.js";

const ALL = Object.keys(FAULTS) as FaultName[];
const program = new Command("npm run chaos --")
  .description("Runs jobs on three admins and a database of its own, injects faults, and checks every promise.")
  .option("--seed <text>", "the same seed gives the same faults", randomBytes(4).toString("hex"))
  .addOption(new Option("--database <server>").choices(Object.keys(SERVERS)).default("mariadb"))
  .option("--minutes <number>", "how long faults are injected; SIGUSR2 cuts it short", Number, 10)
  .option("--rate <number>", "quick jobs, each of which fires every second", Number, 500)
  .option("--gap <seconds>", "the mean time between two faults", Number, 2)
  .option("--lease <seconds>", "the executors' lease", Number, 30)
  .option("--faults <names>", `with commas, or "none" for a soak. Default: ${ALL.join(", ")}`)
  .option("--logs <folder>", "keep the output of every process here")
  .parse();
const options = program.opts<{
  seed: string;
  database: keyof typeof SERVERS;
  minutes: number;
  rate: number;
  gap: number;
  lease: number;
  faults?: string;
  logs?: string;
}>();
const asked = (options.faults?.split(",").filter((name) => name !== "none") ?? ALL) as FaultName[];
for (const name of asked) if (!ALL.includes(name)) program.error(`There is no fault "${name}": see --help.`);
const needOf = (name: FaultName): Fault["needs"] => (FAULTS[name] as Fault).needs;
const needs = new Set(asked.map(needOf));

if (needs.has("disks") && !process.env[OWN_MOUNTS] && spawnSync("unshare", ["--mount", "true"]).status === 0) {
  const env = { ...process.env, [OWN_MOUNTS]: "1" };
  process.exit(spawnSync("unshare", ["--mount", ...process.argv], { env, stdio: "inherit" }).status ?? 1);
}
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
const over = new AbortController();
process.on("SIGUSR2", () => over.abort());

const have = { server: true, clocks: Boolean(LIBFAKETIME), disks: Boolean(process.env[OWN_MOUNTS]) };
const names = asked.filter((name) => have[needOf(name) ?? "server"]);
const leftOut = asked.filter((name) => !names.includes(name));
if (leftOut.length) console.error(`Left out, for want of libfaketime or the right to mount: ${leftOut.join(", ")}`);

const { seed, rate, logs } = options;
const site = {
  server: options.database,
  admins: 3,
  executors: 3,
  httpExecutors: 2,
  leaseMs: options.lease * SECOND,
  settableClocks: needs.has("clocks") && have.clocks,
  breakableDisks: needs.has("disks") && have.disks,
};
const workload = { rate, mixed: true, http: true, surgeJobs: names.includes("overload") ? 100 : 0 };
const totalMs = options.minutes * MINUTE;
const plan = planFaults(new Random(seed), names, site, totalMs, options.gap * SECOND);
const megabytes: Record<string, number[]> = {};
let hits: FaultName[] = [];
let since = 0;

console.error(`Seed ${seed}: ${plan.length} faults in ${options.minutes} min`);
const { evidence, timesDue, breaches } = await playRound(
  { seed, site, workload, meddle: true, logs },
  async (scene) => {
    since = Date.now();
    const sampling = setInterval(() => {
      for (const { name, residentMegabytes } of scene.site.members)
        megabytes[name] = [...(megabytes[name] ?? []), residentMegabytes];
    }, MINUTE);
    const striking = strike(scene, plan, over.signal, ({ name, index, ms }) =>
      console.error(`${new Date().toISOString()} ${name} #${index} ${ms} ms`),
    );
    [hits] = await Promise.all([
      striking,
      sleep(totalMs, undefined, over)
        .catch(() => {})
        .then(() => over.abort()),
    ]);
    clearInterval(sampling);
  },
);

const overHttp = new Set(evidence.jobs.filter(({ app }) => app === "legacy").map(({ id }) => id));
const report = {
  seed,
  faults: hits.length,
  timesDue,
  runs: evidence.runs.length,
  httpRuns: evidence.runs.filter(({ jobId }) => overHttp.has(jobId)).length,
  handlerStarts: evidence.starts.length,
  triggers: evidence.triggers.length,
  flowsByHand: evidence.flows.length,
  resumes: evidence.flows.flatMap(({ attempts }) => attempts.slice(1)).length,
  runsByOrigin: tally(evidence.runs.map(({ origin }) => origin.replace("ORIGIN_", ""))),
  changes: evidence.jobs.flatMap(({ changes }) => changes).length,
  endings: endings(evidence),
  latenessMs: lateness(evidence, since),
  faultsByName: tally(hits),
  megabytesEachMinute: Object.fromEntries(
    Object.entries(megabytes).map(([name, samples]) => [name, samples.join(" ")]),
  ),
  breaches,
};
console.log(JSON.stringify(report, undefined, 2));
process.exitCode = Object.keys(breaches).length ? 1 : 0;
