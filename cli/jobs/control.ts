import type { Command } from "commander";
import { type Job, JobState, type TriggerJobResponse } from "../../proto/gen/tickwheel/v1/job.js";
import { RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { usageError } from "../errors.js";
import { examples, REQUEST_ID_HELP } from "../help.js";
import { readPages } from "../pages.js";
import { remote } from "../remote.js";
import { fingerprintOf } from "../request-ids.js";
import { killRuns } from "../runs/kill.js";
import { addLogOptions, type LogOptions, printLogOf } from "../runs/log.js";
import { addWaitOptions, reportFiring, type WaitOptions } from "../runs/wait.js";
import { listOf } from "../values.js";
import { actOnMany, addJobOrFilter, type FilterOptions, namesOne } from "./many.js";
import { findJobId, JOB_HELP, jobErrors } from "./reference.js";
import { addParamOptions, type ParamOptions, paramFrom } from "./spec-options.js";
import { jobLabel, jobNews, scheduleText } from "./views.js";
import { timeInZoneOfJob } from "./zone.js";

export function defineStart(command: Command): void {
  addJobOrFilter(command.description("Start a job's schedule, or those of the stopped jobs that match a filter."));
  remote<FilterOptions, [string?]>(command, async (context, reference) => {
    const { client, options, show } = context;
    const act = ({ id }: { id: number }): Promise<{ job?: Job }> => client.job.startJob({ id });
    const tell = (response: { job?: Job }): void => show(response, jobNews("Started", response.job));
    if (namesOne(reference, options)) return tell(await act({ id: await findJobId(client, reference) }));
    const concerns = ({ state, spec }: Job): boolean =>
      state === JobState.STOPPED && scheduleText(spec?.schedule) !== "manual";
    await actOnMany(context, { verb: "Start", done: "Started", concerns, act, tell });
  });
  examples(command, "job start billing/invoices", "job start --app billing --search invoice --dry-run");
}

export function defineStop(command: Command): void {
  addJobOrFilter(command)
    .description("Stop a job's schedule and cancel its backlog, or do so for the started jobs that match a filter.")
    .addHelpText("after", '\nRunning runs go on. To hold work back and keep it, use "tickwheel pause".');
  remote<FilterOptions, [string?]>(command, async (context, reference) => {
    const { client, options, show } = context;
    const act = ({ id }: { id: number }): Promise<{ job?: Job }> => client.job.stopJob({ id });
    const tell = (response: { job?: Job }): void => show(response, jobNews("Stopped", response.job));
    if (namesOne(reference, options)) return tell(await act({ id: await findJobId(client, reference) }));
    const concerns = ({ state }: Job): boolean => state === JobState.STARTED;
    await actOnMany(context, { verb: "Stop", done: "Stopped", concerns, act, tell });
  });
  examples(command, "job stop billing/invoices", "job stop --app billing");
}

export function defineTrigger(command: Command): void {
  addParamOptions(addJobOrFilter(command.description("Fire a job now, or each job that matches a filter.")))
    .option("--executor <names>", "route among these executors only", listOf())
    .option("--scheduled-at <time>", "the time that it stands for, in the job's zone, such as yesterday (default: now)")
    .option("--request-id <id>", REQUEST_ID_HELP);
  type Options = ParamOptions &
    WaitOptions &
    FilterOptions & { executor?: string[]; scheduledAt?: string; requestId?: string };
  remote<Options, [string?]>(addWaitOptions(command), async (context, reference) => {
    const { client, options } = context;
    if (options.executor?.length === 0) throw usageError("--executor is empty: name an executor, or leave it out.");
    const request = { param: await paramFrom(options), executors: options.executor };
    const requestFingerprint = options.scheduledAt && fingerprintOf([request, options.scheduledAt]);
    const trigger = async (id: number, requestId?: string): Promise<TriggerJobResponse> => {
      const scheduledAt = await timeInZoneOfJob(client, id, "--scheduled-at", options.scheduledAt, "back");
      return client.job.triggerJob({ id, scheduledAt, requestId, requestFingerprint, ...request });
    };
    if (namesOne(reference, options))
      return reportFiring(context, await trigger(await findJobId(client, reference), options.requestId));
    if (options.wait || options.follow) throw usageError("--wait and --follow are for one job, and not for a filter.");
    await actOnMany(context, {
      verb: "Trigger",
      done: "Triggered",
      concerns: () => true,
      act: ({ id }) => trigger(id, options.requestId && `${options.requestId}/${id}`),
      tell: (response, job) => reportFiring(context, response, (id) => `Triggered ${jobLabel(job)} as run ${id}.`),
    });
  });
  examples(
    command,
    "job trigger billing/invoices --wait",
    "job trigger --app billing --search export",
    'job trigger billing/invoices --scheduled-at "2030-01-31 02:00"',
    "job trigger 7 --param 2030-01 --executor worker-1 --follow",
  );
}

export function defineKill(command: Command): void {
  command.description("Kill a job's running and waiting runs. Its schedule goes on.").argument("<job>", JOB_HELP);
  remote<object, [string]>(command, async (context, reference) => {
    const { client, json } = context;
    const filter = {
      jobId: await findJobId(client, reference),
      states: [RunState.SCHEDULED, RunState.WAITING, RunState.RUNNING],
    };
    const { runs } = await readPages("runs", undefined, (page) => client.run.listRuns({ ...filter, ...page }));
    if (runs.length === 0 && !json) console.log("The job has no open runs.");
    // The latest come first, so no waiting run gets to start in a killed one's place.
    const ids = runs.map(({ id }) => id);
    await killRuns(context, ids);
  });
}

export function defineLogs(command: Command): void {
  command.description("Print the log of the job's running run, else of its latest.").argument("<job>", JOB_HELP);
  remote<LogOptions, [string]>(addLogOptions(command), async (context, reference) => {
    const jobId = await findJobId(context.client, reference);
    const { WAITING, RUNNING, SUCCEEDED, FAILED, TIMED_OUT, CANCELLED, LOST } = RunState;
    const { runs } = await context.client.run.listRuns({
      jobId,
      states: [...(context.options.follow ? [WAITING] : []), RUNNING, SUCCEEDED, FAILED, TIMED_OUT, CANCELLED, LOST],
    });
    const candidates = runs.filter(({ state, startedAt }) => state !== CANCELLED || startedAt);
    const run = candidates.find(({ state }) => state === RUNNING) ?? candidates[0];
    if (!run) throw jobErrors.JOB_NEVER_RAN({ id: jobId });
    await printLogOf(context, run, context.options);
  });
}
