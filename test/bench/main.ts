import { Command, Option } from "commander";
import { stopProcesses } from "../support/processes.js";
import { benchBacklog } from "./backlog.js";
import { benchCalls } from "./calls.js";
import { CASES } from "./canary/cases.js";
import { benchCanary, type CanaryOptions } from "./canary/round.js";
import { benchCompany } from "./company/round.js";
import { CONTENDERS, type Contender } from "./counters.js";
import { benchFlows, FLOW_KINDS } from "./flows.js";
import { benchQueue, QUEUE_ROUNDS } from "./queue.js";
import { benchSchedule } from "./schedule.js";
import { benchSdks, RATES } from "./sdks.js";
import { prepareSite, type Site } from "./site.js";

const program = new Command("npm run bench --")
  .option(
    "--database <url>",
    "a MySQL, MariaDB or PostgreSQL server, such as mysql://root@127.0.0.1:3306 (default: SQLite)",
  )
  .option("--distant", "reach it through a relay that adds 2 ms to each reply, and 5 ms more to a commit's");

const numbers = (list: string): number[] => list.split(",").map(Number);

function action<Options>(
  bench: (site: Site, options: Options) => Promise<boolean>,
): (options: Options) => Promise<void> {
  return async (options) => {
    const site = await prepareSite(program.opts());
    try {
      if (await bench(site, options)) return;
      console.log("Not held: a run is missing, repeated or without its right result, or p99 lateness is 1 s or more.");
      process.exitCode = 1;
    } finally {
      await stopProcesses();
      await site.drop();
    }
  };
}

const schedule = program
  .command("schedule", { isDefault: true })
  .description("cron jobs through an admin, its database and SDK executors, each in a process of its own")
  .option("--jobs <n>", "jobs that all fire together", Number, 10_000)
  .option("--every <seconds>", "between their firings; a divisor of 60", Number, 1)
  .option("--seconds <n>", "for how long", Number, 60)
  .option("--apps <n>", "to spread the jobs over", Number, 1)
  .option("--executors <n>", "in each app", Number, 1)
  .addOption(
    new Option("--handler <kind>", "failing fails one run in ten")
      .choices(["plain", "logging", "failing", "slow"])
      .default("plain"),
  )
  .addOption(
    new Option("--sdk <name>", "one executor with an instant handler, on this SDK or on XXL-JOB's over HTTP")
      .choices(CONTENDERS)
      .conflicts(["apps", "executors", "handler", "labels", "children", "mtls", "storedJobs", "storedRuns"]),
  )
  .option("--hold <seconds>", "how long the slow handler takes", Number, 0)
  .option("--route <name>", "such as failover", "round")
  .option("--shards <n>", "fixed shards for each firing", Number, 0)
  .option("--labels", "give each executor a zone, and let each job require one")
  .option("--calendar", "give the jobs a calendar with ten years of holidays")
  .option("--block <name>", "such as parallel", "serial_execution")
  .option("--retries <n>", "for each run", Number, 0)
  .option("--children", "give each job a child")
  .option("--alarms", "send failures to a webhook")
  .option("--mtls", "require client certificates")
  .option("--forwarded", "connect the executors to an admin that is not their owner; needs --database")
  .addOption(
    new Option("--admins <n>", "that share the apps, each with its own apps' executors; needs --database and --apps 32")
      .argParser(Number)
      .default(1)
      .conflicts(["forwarded", "restart", "sdk"]),
  )
  .option("--restart", "restart the admin half way, so that all executors reconnect at once")
  .option("--stored-jobs <n>", "further started jobs, with varied crons and zones", Number, 0)
  .option("--stored-runs <n>", "a history, whose lists are timed meanwhile; needs --apps 2 or more", Number, 0)
  .option("--retention <duration>", "the admin's, such as 5m")
  .option("--profile <path>", "write CPU profiles of the admin and the executor")
  .action(action(benchSchedule));

program
  .command("sdks")
  .description("the highest rate that each SDK holds with instant handlers, beside XXL-JOB's executors over HTTP")
  .addOption(new Option("--only <names...>", "of the executors").choices(CONTENDERS).default(CONTENDERS))
  .option("--seconds <n>", "of each round", Number, 20)
  .option("--rates <list>", "to search among, rising, with commas", numbers, RATES)
  .action(async ({ only, rates, seconds }: { only: Contender[]; rates: number[]; seconds: number }) => {
    if (!(await benchSdks(program.opts(), only, rates, { ...schedule.opts(), seconds }))) process.exitCode = 1;
  });

program
  .command("flows")
  .description("workflows, map-reduce and backfill; with --database, also a chain that goes between two admins")
  .addOption(new Option("--only <kinds...>", "of flow").choices(FLOW_KINDS).default(FLOW_KINDS))
  .option("--steps <n>", "of the chain", Number, 100)
  .option("--width <n>", "of the fan-out", Number, 998)
  .option("--repeats <n>", "of the chain and the fan-out", Number, 5)
  .option("--workflows <n>", "small ones, all triggered at once", Number, 10_000)
  .option("--items <list>", "of each map-reduce, with commas", numbers, [1000, 100_000])
  .option("--times <list>", "of each backfill, with commas", numbers, [1000, 100_000])
  .option("--concurrency <n>", "items or times at once", Number, 100)
  .option("--profile <path>", "write a CPU profile of the admin")
  .action(action(benchFlows));

program
  .command("queue")
  .description("queue entries: adding them, one that is for now, and many that are due at once")
  .addOption(new Option("--only <rounds...>", "of the benchmark").choices(QUEUE_ROUNDS).default(QUEUE_ROUNDS))
  .option("--entries <n>", "that are due at once", Number, 100_000)
  .option("--concurrency <n>", "the job's maximum", Number, 100_000)
  .option("--lead <seconds>", "from the first call until they are due", Number, 20)
  .option("--profile <path>", "write a CPU profile of the admin")
  .action(action(benchQueue));

program
  .command("backlog")
  .description("what pending queue entries cost: the admin's start, its memory, a takeover, and lists")
  .option("--pending <n>", "entries", Number, 10_000_000)
  .option("--due", "they are all due, and wait for an executor")
  .option("--groups <n>", "to spread them over", Number, 0)
  .option("--priorities <n>", "to spread them over", Number, 1)
  .action(action(benchBacklog));

program
  .command("canary")
  .description("one app makes trouble of each kind, while another's job and alarms must stay on time")
  .addOption(new Option("--only <cases...>", "of trouble").choices(Object.keys(CASES)).default(Object.keys(CASES)))
  .option("--seconds <n>", "for which each goes on once it is set up", Number, 30)
  .option("--same-partition", "put both apps into one partition")
  .action(async (options: CanaryOptions) => {
    if (!(await benchCanary(program.opts(), options))) process.exitCode = 1;
  });

program
  .command("calls")
  .description("start-up, idle memory, and creating and triggering jobs through each interface")
  .option("--calls <n>", "of each kind", Number, 20_000)
  .option("--idle <seconds>", "before the idle memory is read", Number, 30)
  .option("--profile <path>", "write a CPU profile of the admin")
  .action(action(benchCalls));

program
  .command("company")
  .description("what an ordinary installation costs: CPU, queries and memory, with people in the console and without")
  .option("--jobs <n>", "on minutely to daily crons", Number, 5000)
  .option("--apps <n>", "to spread the jobs over", Number, 200)
  .option("--executors <n>", "in each app", Number, 3)
  .option("--days <n>", "of history", Number, 90)
  .option("--people <n>", "who each keep a page open", Number, 10)
  .option("--minutes <n>", "of each of the two measurements", Number, 2)
  .option("--profile <path>", "write a CPU profile of the admin")
  .action(action(benchCompany));

await program.parseAsync();
