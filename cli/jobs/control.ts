import type { Command } from "commander";
import { type Run, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { usageError } from "../errors.js";
import { examples, REQUEST_ID_HELP } from "../help.js";
import { readPages } from "../pages.js";
import { remote } from "../remote.js";
import { addLogOptions, type LogOptions, printLogOf } from "../runs/log.js";
import { runNews } from "../runs/views.js";
import { addWaitOptions, reportFiring, type WaitOptions } from "../runs/wait.js";
import { listOf } from "../values.js";
import { findJobId, JOB_HELP, jobErrors } from "./reference.js";
import { addParamOptions, type ParamOptions, paramFrom } from "./spec-options.js";
import { jobNews } from "./views.js";

export function defineStart(command: Command): void {
  command.description("Start a job's schedule.").argument("<job>", JOB_HELP);
  remote<object, [string]>(command, async ({ client, show }, reference) => {
    const response = await client.job.startJob({ id: await findJobId(client, reference) });
    show(response, jobNews("Started", response.job));
  });
}

export function defineStop(command: Command): void {
  command.description("Stop a job's schedule and cancel its backlog. Running runs go on.").argument("<job>", JOB_HELP);
  remote<object, [string]>(command, async ({ client, show }, reference) => {
    const response = await client.job.stopJob({ id: await findJobId(client, reference) });
    show(response, jobNews("Stopped", response.job));
  });
}

export function defineTrigger(command: Command): void {
  addParamOptions(command.description("Fire a job now.").argument("<job>", JOB_HELP))
    .option("--executor <names>", "route among these executors only", listOf())
    .option("--request-id <id>", REQUEST_ID_HELP);
  type Options = ParamOptions & WaitOptions & { executor?: string[]; requestId?: string };
  remote<Options, [string]>(addWaitOptions(command), async (context, reference) => {
    const { client, options } = context;
    if (options.executor?.length === 0) throw usageError("--executor is empty: name an executor, or leave it out.");
    const request = { param: await paramFrom(options), executors: options.executor, requestId: options.requestId };
    await reportFiring(context, await client.job.triggerJob({ id: await findJobId(client, reference), ...request }));
  });
  examples(
    command,
    "job trigger billing/invoices --wait",
    "job trigger 7 --param 2030-01 --executor worker-1 --follow",
  );
}

export function defineKill(command: Command): void {
  command.description("Kill a job's running and waiting runs. Its schedule goes on.").argument("<job>", JOB_HELP);
  remote<object, [string]>(command, async ({ client, json, show }, reference) => {
    const filter = {
      jobId: await findJobId(client, reference),
      states: [RunState.SCHEDULED, RunState.WAITING, RunState.RUNNING],
    };
    const { runs } = await readPages("runs", undefined, (page) => client.run.listRuns({ ...filter, ...page }));
    if (runs.length === 0 && !json) console.log("The job has no open runs.");
    // The latest come first, so no waiting run gets to start in a killed one's place.
    for (const { id } of runs) {
      const response = await client.run.killRun({ id });
      show(response, runNews(response.run as Run));
    }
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
