import { insertMany } from "../batch.js";
import type { Store } from "../store.js";
import type { JobMinuteRow, RunRow } from "../tables/runs.js";
import { minuteOf, SUCCEEDED } from "./query.js";

export function addJobMinutes(store: Store, rows: JobMinuteRow[]): Promise<void> {
  return insertMany(store, "job_minute", rows, {
    key: ["job_id", "minute", "app_id"],
    merge: { first_second: "min", last_second: "max", may_succeed: "max" },
  });
}

/** For runs that were made elsewhere than in an admin. */
export function jobMinutesOf(runs: RunRow[]): JobMinuteRow[] {
  return runs.map(({ job_id, app_id, due_at, due_second, state }) => ({
    job_id,
    minute: minuteOf(due_at),
    app_id,
    first_second: due_second % 60,
    last_second: due_second % 60,
    may_succeed: Number(state <= SUCCEEDED),
  }));
}
