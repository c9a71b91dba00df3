import { Command } from "commander";
import { VERSION } from "../proto/version.js";
import { examples } from "./help.js";

interface Entry {
  summary: string;
  /** The module gives the command its options, subcommands and actions. */
  load(): Promise<{ define(command: Command): void }>;
}

/** Only the command that is asked for gets loaded, so none pays for another's imports. */
const commands: Record<string, Entry> = {
  demo: { summary: "try it: a server, two executors and sample jobs", load: () => import("./commands/demo.js") },
  serve: { summary: "run an admin", load: () => import("./commands/serve.js") },
  app: { summary: "manage apps and their tokens, and see their executors", load: () => import("./commands/app.js") },
  job: { summary: "create, change, start, stop and trigger jobs", load: () => import("./commands/job.js") },
  apply: { summary: "make an app's jobs as a file defines them", load: () => import("./commands/apply.js") },
  export: { summary: "print an app's jobs as a file", load: () => import("./commands/export.js") },
  calendar: {
    summary: "manage holidays and make-up working days for schedules",
    load: () => import("./commands/calendar.js"),
  },
  run: { summary: "see runs and their logs, kill and rerun them", load: () => import("./commands/run.js") },
  flow: {
    summary: "follow, cancel and resume workflows and map-reduce runs",
    load: () => import("./commands/flow.js"),
  },
  backfill: { summary: "run a job for its times in a past range", load: () => import("./commands/backfill.js") },
  cluster: { summary: "show admins, partitions and lag", load: () => import("./commands/cluster.js") },
  doctor: {
    summary: "find what usually goes wrong, and say how to fix it",
    load: () => import("./commands/doctor.js"),
  },
  alarm: { summary: "manage alarm channels and see what was sent", load: () => import("./commands/alarm.js") },
  executor: {
    summary: "run scripts, handler modules and built-in handlers for an app",
    load: () => import("./commands/executor.js"),
  },
  conformance: {
    summary: "check an executor in any language against the protocol",
    load: () => import("./commands/conformance.js"),
  },
  certs: { summary: "make a CA and certificates for TLS", load: () => import("./commands/certs.js") },
  user: { summary: "manage users and their roles, and change your password", load: () => import("./commands/user.js") },
  token: { summary: "manage your personal API tokens", load: () => import("./commands/token.js") },
  audit: { summary: "show who changed what, and who logged in", load: () => import("./commands/audit.js") },
  "reset-password": {
    summary: "reset a lost password, beside the database",
    load: () => import("./commands/reset-password.js"),
  },
  backup: { summary: "copy the SQLite database, also while it is in use", load: () => import("./commands/backup.js") },
  whoami: {
    summary: "show whose credentials you are using, and their rights",
    load: () => import("./commands/whoami.js"),
  },
  import: { summary: "bring apps, jobs and users over from XXL-JOB", load: () => import("./commands/import.js") },
  login: { summary: "log in to an admin and save the login", load: () => import("./commands/login.js") },
  logout: { summary: "end the saved login", load: () => import("./commands/logout.js") },
};

/** Turns `--json job list` into `job list --json`, since each command owns its options. */
export function commandFirst(args: string[]): string[] {
  const at = args[0]?.startsWith("-") ? args.findIndex((arg) => Object.hasOwn(commands, arg)) : 0;
  return at > 0 && !args.includes("--") ? [...args.slice(at), ...args.slice(0, at)] : args;
}

export async function createProgram(args: string[]): Promise<Command> {
  const program = new Command("tickwheel")
    .description("Tickwheel, a distributed job scheduler.")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride();
  examples(program, "demo", "serve --data /var/lib/tickwheel", "login", "job list", "job create --help");
  const asked = args[0] === "help" ? args[1] : args[0];
  for (const [name, { summary, load }] of Object.entries(commands)) {
    const sentence = `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`;
    const command = program.command(name).summary(summary).description(sentence);
    if (name === asked) (await load()).define(command);
  }
  return program;
}
