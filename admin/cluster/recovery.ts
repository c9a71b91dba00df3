import { AppSpec } from "../../proto/gen/tickwheel/v1/app.js";
import {
  Origin,
  originFromJSON,
  RunReason,
  RunState,
  runReasonFromJSON,
  runStateFromJSON,
} from "../../proto/gen/tickwheel/v1/run.js";
import { SECOND } from "../../proto/time.js";
import { listCurrentExecutors } from "../../sql/executors.js";
import { findAttempts, findFiringInputs, readListedRuns, readRecentOpenRuns } from "../../sql/open-runs.js";
import { partitionOf } from "../../sql/partitions.js";
import type { RunRow } from "../../sql/tables/runs.js";
import type { LiveApp } from "../executors/live-app.js";
import type { LiveExecutor } from "../executors/live-executor.js";
import { Firing, readInputs } from "../runs/live-firing.js";
import { isFinal, LiveRun, Phase } from "../runs/live-run.js";
import type { Partition } from "./partition.js";
import type { Term } from "./term.js";

type OpenRow = RunRow & { accepted?: number };

/** Rebuilds the memory of partitions that have just been taken: their executors, open runs, and who blocks whom. */
export async function recover(term: Term, partitions: Partition[]): Promise<void> {
  const { database } = term;
  const ids = partitions.map(({ id }) => id);
  const rows = await readOpenRuns(term, partitions);
  // An executor ends together with the runs that it had, so a run that names an ended one was never sent.
  const executorRows = await listCurrentExecutors(database, ids);

  const apps = new Map<number, LiveApp>();
  for (const appId of new Set([...rows, ...executorRows].map((row) => row.app_id))) {
    // An app that was deleted may still have runs to see out.
    const known = (await term.setting.directory.byId(appId)) ?? { id: appId, name: "", spec: AppSpec.create() };
    apps.set(appId, term.liveApp(known, term.partitions.get(partitionOf(appId)) as Partition));
  }
  const appOf = (row: { app_id: number }): LiveApp => apps.get(row.app_id) as LiveApp;
  const executors = new Map(executorRows.map((row) => [row.id, term.registry.restore(appOf(row), row)]));

  term.planner.beginLoading(partitions);
  await term.jobs.load([...new Set(rows.map((row) => row.job_id))]);
  const firings = new Map<number, Firing>();
  const runs: LiveRun[] = [];
  for (const row of rows) {
    let firing = firings.get(row.firing_id);
    if (!firing) {
      const job = term.jobs.evenIfDeleted(row.job_id, appOf(row));
      firing = new Firing(job, originFromJSON(row.origin), row.origin_id, row.due_at, row.scheduled_at);
      firing.id = row.firing_id;
      if (row.shard_total > 1) firing.failed = await hasFailedShard(term, row);
      firings.set(firing.id, firing);
    }
    runs.push(restoreRun(term, firing, row, executors.get(row.executor_id)));
  }
  await restoreInputs(term, runs);
  await term.tasks.restore(runs);
  const flows = await term.flows.restore(runs);
  // Whether a run waits for its turn, and so has one to hold, is among its inputs.
  for (const run of runs) if (run.phase !== Phase.ahead) term.lanes.hold(run);

  if (term.failure) throw term.failure;
  for (const partition of partitions) partition.stage = "ready";
  for (const app of term.apps.values())
    if (partitions.includes(app.partition)) term.registry.followSettings(app, app.known);
  term.wheel.add(runs.filter((run) => run.phase === Phase.ahead));
  for (const flow of flows) term.flows.advanceSoon(flow);
  term.planner.repeater.wake();
  term.inbox.repeater.wake();
  term.calendarFollower.repeater.wake();
}

async function readOpenRuns({ database }: Term, partitions: Partition[]): Promise<OpenRow[]> {
  const ids = partitions.map(({ id }) => id);
  const since = Math.min(...partitions.map((partition) => partition.listedBefore));
  const through = Math.max(...partitions.flatMap((p) => [p.sentBeforeThrough, p.readThroughAt])) + SECOND;
  const rows = new Map<number, OpenRow>();
  for (const pages of [readRecentOpenRuns(database, ids, since, through), readListedRuns(database, ids)]) {
    for await (const page of pages) for (const row of page) rows.set(row.id, row);
  }
  return [...rows.values()].sort((a, b) => a.due_at - b.due_at || a.id - b.id);
}

async function hasFailedShard({ database }: Term, row: RunRow): Promise<boolean> {
  const latest = new Map(
    (await findAttempts(database, row)).map(({ shard, state }) => [shard, runStateFromJSON(state)]),
  );
  return [...latest.values()].some((state) => isFinal(state) && state !== RunState.SUCCEEDED);
}

function restoreRun(term: Term, firing: Firing, row: OpenRow, executor: LiveExecutor | undefined): LiveRun {
  const run = new LiveRun(firing, row.shard, row.shard_total, row.attempt, row.retry_at);
  run.id = row.id;
  run.state = runStateFromJSON(row.state);
  run.reason = runReasonFromJSON(row.reason);
  run.listed = row.accepted !== undefined;
  run.accepted = row.accepted === 1;
  run.executor = run.choice = executor;
  run.startedAt = row.started_at;
  term.runs.add(run);
  if (isFinal(run.state)) firing.closeRun();
  if (run.reason === RunReason.KILLED || run.reason === RunReason.COVERED) run.killedFor = run.reason;
  if (!executor) return run;

  const marked = run.state !== RunState.SCHEDULED;
  if (!marked && (executor.isHttp || run.dueAt > run.job.app.partition.sentBeforeThrough)) {
    run.routedAhead = true;
    return run;
  }
  // Only a stream executor can say whether it got the run.
  run.phase = isFinal(run.state) ? Phase.overdue : executor.isHttp ? Phase.sent : Phase.unsure;
  run.signOfLifeAt = term.clock.monotonic();
  executor.runs.add(run);
  return run;
}

async function restoreInputs({ database, runs: open }: Term, runs: LiveRun[]): Promise<void> {
  const isPlain = ({ firing, attempt, state }: LiveRun): boolean =>
    firing.origin === Origin.SCHEDULE && attempt === 1 && state !== RunState.RUNNING;
  const ids = runs.filter((run) => !isPlain(run)).map(({ id }) => id);
  for (const stored of await findFiringInputs(database, ids))
    Object.assign((open.get(stored.run_id) as LiveRun).firing, readInputs(stored));
}
