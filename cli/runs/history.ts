import type { Command } from "commander";
import type { Client } from "../../proto/client.js";
import { Period, RunState } from "../../proto/gen/tickwheel/v1/run.js";
import { formatDuration } from "../durations.js";
import { usageError } from "../errors.js";
import { examples } from "../help.js";
import { confirm } from "../input.js";
import { defaultApp, findJobId, JOB_HELP } from "../jobs/reference.js";
import { addLimitOption, type LimitOptions, moreNote, readPages } from "../pages.js";
import { remote } from "../remote.js";
import { table } from "../table.js";
import { formatTime, optionalTime, parseTime } from "../times.js";
import { enumChoices, enumValue, listOf, parseId } from "../values.js";
import { resuming } from "./resume.js";
import { runNews, runTable } from "./views.js";

export interface ScopeOptions {
  app?: string;
  job?: string;
}

interface SpanOptions {
  since?: string;
  until?: string;
}

const APP_HELP = "only this app's (default: TICKWHEEL_APP, else all)";

export function addScope(command: Command): Command {
  return command
    .argument("[job]", "the same as --job")
    .option("--job <job>", `only this job's: ${JOB_HELP}`)
    .option("--app <name>", APP_HELP);
}

export async function scopeFrom(
  client: Client,
  { app, job }: ScopeOptions,
  named = job,
): Promise<{ app: string; jobId: number }> {
  // An unset shell variable must not widen a purge to every app.
  if (app?.trim() === "") throw usageError("--app is empty: name an app, or leave it out.");
  if (named === undefined) return { app: app ?? defaultApp(), jobId: 0 };
  return { app: app ?? "", jobId: await findJobId(client, named, app) };
}

function addSpan(command: Command): Command {
  return command
    .option("--since <time>", 'due from this time on, such as 2h or "2030-01-31 09:00"')
    .option("--until <time>", "due before this time");
}

function spanFrom({ since, until }: SpanOptions): SpanOptions {
  return {
    since: optionalTime("--since", since, { lean: "back" }),
    until: optionalTime("--until", until, { lean: "back" }),
  };
}

export function defineList(command: Command): void {
  addSpan(addScope(command.description("List runs, latest first.")))
    .option("--state <states>", enumChoices(RunState), listOf(enumValue(RunState, { canceled: RunState.CANCELLED })))
    .option("--firing <id>", "only the shards and attempts of this firing", parseId);
  type Options = ScopeOptions & SpanOptions & LimitOptions & { state?: RunState[]; firing?: number };
  remote<Options, [string?]>(addLimitOption(command, 50), async ({ client, options, show }, job) => {
    const filter = {
      ...spanFrom(options),
      ...(await scopeFrom(client, options, job)),
      states: options.state,
      firingId: options.firing,
    };
    const list = await readPages("runs", options.limit, (page) => client.run.listRuns({ ...filter, ...page }));
    show(list, runTable(list.runs) + moreNote(list));
  });
  examples(command, "run list billing/invoices", "run list --app billing --state failed,timed-out,lost --since 24h");
}

export function defineWatch(command: Command): void {
  addScope(command.description("Print runs as they end, until you press Ctrl-C."));
  remote<ScopeOptions, [string?]>(command, async ({ client, options, show }, job) => {
    const scope = await scopeFrom(client, options, job);
    await client.run.listRuns({ ...scope, pageSize: 1 });
    for await (const response of resuming(() => client.run.watchRuns(scope))) {
      show(response, response.runs.map((run) => `${formatTime(run.endedAt ?? run.dueAt)}  ${runNews(run)}`).join("\n"));
    }
  });
}

export function defineCounts(command: Command): void {
  addSpan(command.description("Count ended runs by minute or by UTC day; by default for the last 60 of those."))
    .option("--app <name>", APP_HELP)
    .option("--by <period>", `${enumChoices(Period)} (default: minute)`, enumValue(Period));
  remote<SpanOptions & { app?: string; by?: Period }>(command, async ({ client, options, show }) => {
    const response = await client.run.getRunCounts({
      app: options.app ?? defaultApp(),
      period: options.by,
      ...spanFrom(options),
    });
    const counts = table(
      response.counts,
      {
        PERIOD: ({ start }) => (options.by === Period.DAY ? start?.slice(0, 10) : formatTime(start)),
        SUCCEEDED: (row) => row.succeeded,
        FAILED: (row) => row.failed,
        "TIMED OUT": (row) => row.timedOut,
        CANCELLED: (row) => row.cancelled,
        SKIPPED: (row) => row.skipped,
        LOST: (row) => row.lost,
        MISSED: (row) => row.missed,
        "MEAN LATENESS": (row) => formatDuration(Math.round(row.meanLatenessMs)),
        MAX: (row) => formatDuration(row.maxLatenessMs),
      },
      "No run that was due in that time has ended.",
    );
    show(response, counts);
  });
  examples(command, "run counts --since 10m", "run counts --app billing --by day --since 30d");
}

export function definePurge(command: Command): void {
  addScope(command.description("Delete finished runs ahead of their retention. Their counts stay."))
    .requiredOption("--before <time>", "those due before this, such as 7d or 2030-01-31")
    .option("-y, --yes", "do not ask at a terminal");
  remote<ScopeOptions & { before: string; yes?: boolean }, [string?]>(
    command,
    async ({ client, options, show }, job) => {
      const before = parseTime("--before", options.before, { lean: "back" });
      const scope = await scopeFrom(client, options, job);
      const whose = scope.jobId ? `job ${scope.jobId}` : scope.app || "every app";
      await confirm(`Delete the finished runs of ${whose} that were due before ${formatTime(before)}?`, options.yes);
      const response = await client.run.purgeRuns({ ...scope, before });
      show(response, `Deleted ${response.deleted} ${response.deleted === 1 ? "run" : "runs"}.`);
    },
  );
  examples(command, "run purge --app billing --before 7d");
}
