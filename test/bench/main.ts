import { Command, Option } from "commander";
import { stopProcesses } from "../support/processes.js";
import { benchCalls } from "./calls.js";
import { benchFlows, FLOW_KINDS } from "./flows.js";
import { benchSchedule } from "./schedule.js";
import { prepareSite, type Site } from "./site.js";

const program = new Command("npm run bench --").option(
  "--database <url>",
  "a MySQL, MariaDB or PostgreSQL server, such as mysql://root@127.0.0.1:3306 (default: SQLite)",
);

function action<Options>(
  bench: (site: Site, options: Options) => Promise<boolean>,
): (options: Options) => Promise<void> {
  return async (options) => {
    const site = await prepareSite(program.opts().database);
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

program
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
  .option("--restart", "restart the admin half way, so that all executors reconnect at once")
  .option("--stored-jobs <n>", "further started jobs, with varied crons and zones", Number, 0)
  .option("--stored-runs <n>", "a history, whose lists are timed meanwhile; needs --apps 2 or more", Number, 0)
  .option("--retention <duration>", "the admin's, such as 5m")
  .option("--profile <path>", "write CPU profiles of the admin and the executor")
  .action(action(benchSchedule));

const numbers = (list: string): number[] => list.split(",").map(Number);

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
  .command("calls")
  .description("start-up, idle memory, and creating and triggering jobs through each interface")
  .option("--calls <n>", "of each kind", Number, 20_000)
  .option("--idle <seconds>", "before the idle memory is read", Number, 30)
  .option("--profile <path>", "write a CPU profile of the admin")
  .action(action(benchCalls));

await program.parseAsync();
