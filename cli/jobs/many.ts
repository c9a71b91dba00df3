// Starting, stopping and triggering every job that matches a filter.
import type { Command } from "commander";
import { defineErrors, messageOf, TickwheelError } from "../../proto/errors.js";
import { type Job, JobState } from "../../proto/gen/tickwheel/v1/job.js";
import { usageError } from "../errors.js";
import { confirm } from "../input.js";
import { readPages } from "../pages.js";
import { printableLine } from "../printable.js";
import type { Remote } from "../remote.js";
import { counted, enumChoices, enumValue } from "../values.js";
import { defaultApp, JOB_HELP } from "./reference.js";
import { jobLabel, jobTable } from "./views.js";

export interface FilterOptions {
  app?: string;
  search?: string;
  state?: JobState;
  all?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export interface Action<Response> {
  /** "Stop" and "Stopped". */
  verb: string;
  done: string;
  /** False for a job that is to be left as it is. */
  concerns(job: Job): boolean;
  act(job: Job): Promise<Response>;
  /** Shows what came of it, or throws if that is a failure. */
  tell(response: Response, job: Job): void | Promise<void>;
}

const errors = defineErrors({
  NO_JOB_MATCHES: ["NOT_FOUND", () => 'No job matches: "tickwheel job list" takes the same filter.'],
  SOME_JOBS_FAILED: [
    "ABORTED",
    (p: { failed: number; total: number }) => `It failed for ${p.failed} of ${p.total} jobs, which are named above.`,
  ],
});

/** The next job would fare no better. */
const ENDS_ALL = ["UNAVAILABLE", "UNAUTHENTICATED", "DEADLINE_EXCEEDED"];

/** Calls that are made together share a commit. */
const CALLS_AT_ONCE = 100;

export function addJobOrFilter(command: Command): Command {
  return command
    .argument("[job]", `${JOB_HELP}; or leave it out and give a filter`)
    .option("--app <name>", "filter: this app's jobs (default with another filter: TICKWHEEL_APP)")
    .option("--search <text>", "filter: a part of the name, key, handler or author")
    .option("--state <state>", `filter: ${enumChoices(JobState)}`, enumValue(JobState))
    .option("--all", "every job that you can see or, with TICKWHEEL_APP, of that app")
    .option("--dry-run", "only list the jobs that the filter would change")
    .option("-y, --yes", "do not ask at a terminal");
}

/** Whether the command is for one job. Throws unless it has just one of a job and a filter. */
export function namesOne(reference: string | undefined, options: FilterOptions): reference is string {
  const { app, search, state, all, dryRun } = options;
  const hasFilter = [app, search, state, all].some((given) => given !== undefined);
  if (reference !== undefined && (hasFilter || dryRun))
    throw usageError("Give one job, or a filter with its --dry-run, but not both.");
  if (reference === undefined && !hasFilter)
    throw usageError("Give a job, a filter (--app, --search, --state), or --all for every job.");
  // An unset variable in a script must not come to mean every job.
  for (const [flag, text] of Object.entries({ "--app": app, "--search": search }))
    if (text?.trim() === "") throw usageError(`${flag} is empty, and so would match every job: give it a value.`);
  return reference !== undefined;
}

/** One job's refusal does not keep it from the others. */
export async function actOnMany<Response>(
  { client, options, json, show }: Remote<FilterOptions>,
  action: Action<Response>,
): Promise<void> {
  const filter = { app: options.app ?? defaultApp(), search: options.search, state: options.state };
  const list = await readPages("jobs", undefined, (page) => client.job.listJobs({ ...filter, ...page }));
  const matching = list.jobs.length;
  if (!matching) throw errors.NO_JOB_MATCHES();
  const jobs = list.jobs.filter(action.concerns).reverse();
  const rest = jobs.length < matching ? `; ${matching - jobs.length} more matched, and needed no change` : "";
  const count = counted(jobs.length, "job");
  if (options.dryRun) {
    list.jobs = jobs;
    const summary = `Would ${action.verb.toLowerCase()} ${count}${rest}. Nothing was changed.`;
    return show(list, jobs.length ? `${jobTable(jobs)}\n${summary}` : summary);
  }
  const apps = [...new Set(jobs.map(({ app }) => app))];
  if (jobs.length)
    await confirm(`${action.verb} ${count} of ${apps.length > 1 ? `${apps.length} apps` : apps}?`, options.yes);
  let [done, failed] = [0, 0];
  let ending: unknown;
  // The first goes alone, so that a failure which is the same for all is told once.
  for (let size = 1; done + failed < jobs.length && !ending; size = CALLS_AT_ONCE) {
    const calls = jobs.slice(done + failed, done + failed + size).map((job) => ({ job, response: action.act(job) }));
    await Promise.allSettled(calls.map(({ response }) => response));
    for (const { job, response } of calls) {
      try {
        await action.tell(await response, job);
        done++;
      } catch (error) {
        failed++;
        if (error instanceof TickwheelError) tellFailure(job, error, json);
        if (!(error instanceof TickwheelError) || ENDS_ALL.includes(error.code)) ending ??= error;
      }
    }
  }
  if (!json) console.log(`${action.done} ${done < jobs.length ? `${done} of ` : ""}${count}${rest}.`);
  if (ending) throw ending;
  if (failed) throw errors.SOME_JOBS_FAILED({ failed, total: jobs.length });
}

function tellFailure(job: Job, error: TickwheelError, json: boolean): void {
  const { reason, message } = error;
  const line = printableLine(`Failed for ${jobLabel(job)}: ${messageOf(error)}`);
  console.error("%s", json ? JSON.stringify({ jobId: String(job.id), reason, message }) : line);
}
