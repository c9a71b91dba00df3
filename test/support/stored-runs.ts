import { MINUTE } from "../../proto/time.js";
import { insertMany } from "../../sql/batch.js";
import { addCounts, countFor } from "../../sql/history/add-counts.js";
import { addJobMinutes, jobMinutesOf } from "../../sql/history/job-minutes.js";
import { putOpenRuns, toOpenRun } from "../../sql/open-runs.js";
import type { Store } from "../../sql/store.js";
import type { OpenRunRow, RunCountRow, RunDetailRow, RunRow } from "../../sql/tables/runs.js";

const COUNTED = ["succeeded", "failed", "timed_out", "cancelled", "skipped", "lost", "missed"] as const;

/** A manual firing that succeeded, but for what is given. */
export function runRow(given: Partial<RunRow> & Pick<RunRow, "id" | "due_at">): RunRow {
  const { id, due_at, firing_id = id, state = 4 } = given;
  return {
    due_second: Math.floor(due_at / 1000),
    job_id: 1,
    app_id: 1,
    origin: 2,
    origin_id: firing_id,
    firing_id,
    shard: 0,
    shard_total: 1,
    attempt: 1,
    scheduled_at: due_at,
    retry_at: 0,
    state,
    reason: 0,
    executor_id: 0,
    started_at: 0,
    ended_at: state >= 4 ? due_at + 1 : 0,
    ...given,
  };
}

export function openRow(id: number): OpenRunRow {
  return toOpenRun(runRow({ id, due_at: 0 }), false);
}

export function detailRow(given: Partial<RunDetailRow> & Pick<RunDetailRow, "run_id">): RunDetailRow {
  const empty = { param: null, executors: null, trace: null, message: "", log_tail: "", late_message: "" };
  return { ...empty, missed_last_at: 0, missed_count: 0, late_state: 0, ...given };
}

/** Writes runs and the tables beside them as an admin would have, for history that no test could wait for. */
export async function storeRuns(store: Store, rows: RunRow[], listedBefore = Infinity): Promise<void> {
  await insertMany(store, "run", rows);
  const open = rows.filter((row) => row.state < 4 && row.due_at < listedBefore);
  await putOpenRuns(
    store,
    open.map((row) => toOpenRun(row, false)),
  );
  await insertMany(
    store,
    "unsuccessful_run",
    rows
      .filter((row) => row.state > 4)
      .map(({ id, due_at, app_id, job_id, state }) => ({ run_id: id, due_at, app_id, job_id, state })),
  );
  await addJobMinutes(store, jobMinutesOf(rows));
  const counts = new Map<string, RunCountRow>();
  for (const { state, due_at, app_id } of rows) {
    const column = COUNTED[state - 4];
    if (!column) continue;
    const count = countFor(counts, MINUTE, due_at, app_id);
    count[column]++;
    if (column === "succeeded") count.last_success_at = Math.max(count.last_success_at, due_at);
  }
  await addCounts(store, counts.values());
}
