import {
  flowKindToNumber,
  Origin,
  originToNumber,
  runReasonToNumber,
  runStateToNumber,
} from "../../proto/gen/tickwheel/v1/run.js";
import type { RunDetailRow, RunProgress, RunRow } from "../../sql/tables/runs.js";

import type { LiveRun } from "./live-run.js";

export function toRunProgress(run: LiveRun): RunProgress {
  return {
    id: run.id,
    shard_total: run.shardTotal,
    state: runStateToNumber(run.state),
    reason: runReasonToNumber(run.reason),
    executor_id: run.executor?.id ?? 0,
    started_at: run.startedAt,
    ended_at: run.endedAt,
  };
}

/** It repeats the columns above, so that a row is one object of one shape: this is done for every run. */
export function toRunRow(run: LiveRun): RunRow {
  const { firing, job } = run;
  return {
    id: run.id,
    shard_total: run.shardTotal,
    state: runStateToNumber(run.state),
    reason: runReasonToNumber(run.reason),
    executor_id: run.executor?.id ?? 0,
    started_at: run.startedAt,
    ended_at: run.endedAt,
    due_second: Math.floor(firing.dueAt / 1000),
    job_id: job.id,
    due_at: firing.dueAt,
    origin: originToNumber(firing.origin),
    origin_id: firing.origin === Origin.SCHEDULE ? 0 : firing.originId || firing.id,
    shard: run.shard,
    attempt: run.attempt,
    app_id: job.app.id,
    firing_id: firing.id,
    scheduled_at: firing.scheduledAt,
    retry_at: run.retryAt,
  };
}

/** Undefined when there is nothing to store. What its firing was given is stored only with a new run. */
export function toRunDetail(run: LiveRun, isNew: boolean): RunDetailRow | undefined {
  const { param, executors, trace, task, given, coordinates } = run.firing;
  const hasInputs = isNew && (param !== undefined || executors || trace || task || given);
  if (!hasInputs && !coordinates && !run.message && !run.logTail && !run.missed && !run.output) return undefined;
  const json = (value: object | undefined): string | null => (isNew && value ? JSON.stringify(value) : null);
  return {
    ...emptyDetail(run.id),
    param: isNew ? (param ?? null) : null,
    executors: json(executors),
    trace: json(trace),
    task: json(task),
    given: json(given),
    output: run.output ?? null,
    flow_kind: coordinates ? flowKindToNumber(coordinates) : null,
    message: run.message,
    log_tail: run.logTail,
    missed_last_at: run.missed?.last ?? 0,
    missed_count: run.missed?.count ?? 0,
  };
}

export function emptyDetail(runId: number): RunDetailRow {
  return {
    run_id: runId,
    param: null,
    executors: null,
    trace: null,
    message: "",
    log_tail: "",
    missed_last_at: 0,
    missed_count: 0,
    late_state: 0,
    late_message: "",
  };
}
